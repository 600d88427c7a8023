! LateSender: rank 0 has more work, so the others wait for its message.
! Fixed: the work is shared out evenly.
include 'example.inc'

program late_sender
    use example
    implicit none
    real(dp) :: value = 1
    integer :: step, other

    call start()
    do step = 1, steps
        call work(merge(even_share(), heavy_on(0), fixed))
        call enter()
        if (rank == 0) then
            do other = 1, ranks - 1
                call MPI_Send(value, 1, MPI_REAL8, other, 0, MPI_COMM_WORLD)
            end do
        else
            call MPI_Recv(value, 1, MPI_REAL8, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE) ! culprit
        end if
        call leave()
    end do
    call finish(0, 1)
end program

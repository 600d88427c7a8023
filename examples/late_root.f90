! LateRoot: rank 0 alone prepares each step, while the others wait in its broadcast.
! Fixed: the preparation is shared out.
include 'example.inc'

program late_root
    use example
    implicit none
    real(dp) :: time_step = 0.1_dp
    integer :: step

    call start()
    do step = 1, steps
        call work(merge(even_share(), heavy_on(0), fixed))
        call enter()
        call MPI_Bcast(time_step, 1, MPI_REAL8, 0, MPI_COMM_WORLD) ! culprit
        call leave()
    end do
    call finish(0, 1)
end program

! MpiPolling: the other ranks test for rank 0's message in a tight loop, and only then do work
! that does not need it.
! Fixed: they do a piece of that work between two tests.
include 'example.inc'

program mpi_polling
    use example
    implicit none
    integer, parameter :: pieces = 50
    real(dp), parameter :: piece = 0.005_dp
    real(dp), asynchronous :: value = 1
    type(MPI_Request) :: request
    logical :: arrived = .false.
    integer :: other, done = 0

    call start()
    if (rank == 0) then
        call work(pieces * piece)
        call enter()
        do other = 1, ranks - 1
            call MPI_Send(value, 1, MPI_REAL8, other, 0, MPI_COMM_WORLD)
        end do
        call leave()
    else
        call MPI_Irecv(value, 1, MPI_REAL8, 0, 0, MPI_COMM_WORLD, request)
        do while (fixed .and. .not. arrived .and. done < pieces)
            call work(piece)
            done = done + 1
            call MPI_Test(request, arrived, MPI_STATUS_IGNORE)
        end do
        call enter()
        do while (.not. arrived)
            call MPI_Test(request, arrived, MPI_STATUS_IGNORE) ! culprit
        end do
        call leave()
        call work((pieces - done) * piece)
    end if
    call finish(0, 1)
end program

! MpiTime: nobody is late and the messages are of middling size, but the ranks share their
! tables after every little update.
! Fixed: they share them once, when all updates are done.
include 'example.inc'

program mpi_time
    use example
    implicit none
    integer, parameter :: length = 32768
    real(dp), parameter :: task = 0.36_dp
    real(dp) :: table(length) = 0
    integer :: exchange, exchanges

    call start()
    exchanges = merge(1, 3000, fixed)
    do exchange = 1, exchanges
        call work(task / exchanges)
        call enter()
        call MPI_Allreduce(MPI_IN_PLACE, table, length, MPI_REAL8, MPI_MAX, MPI_COMM_WORLD) ! culprit
        call leave()
    end do
    call finish(0, ranks)
end program

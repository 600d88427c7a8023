! No bottleneck: all ranks work equally long, and exchange little.
include 'example.inc'

program balanced
    use example
    implicit none
    real(dp) :: edge = 1, total
    integer :: step

    call start()
    do step = 1, steps
        call work(heavy)
        call MPI_Sendrecv_replace(edge, 1, MPI_REAL8, right, 0, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
        call enter()
        call MPI_Allreduce(edge, total, 1, MPI_REAL8, MPI_SUM, MPI_COMM_WORLD)
        call leave()
    end do
    call finish(0, ranks)
end program

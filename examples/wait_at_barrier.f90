! WaitAtBarrier: rank 0 has more work, so all others wait for it in a barrier.
! Fixed: the work is shared out evenly.
include 'example.inc'

program wait_at_barrier
    use example
    implicit none
    integer :: step

    call start()
    do step = 1, steps
        call work(merge(even_share(), heavy_on(0), fixed))
        call enter()
        call MPI_Barrier(MPI_COMM_WORLD) ! culprit
        call leave()
    end do
    call finish(0, ranks)
end program

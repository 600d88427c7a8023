! OmpImbalanceBarrier: thread 0 has more to predict, and all wait for it before they correct.
! Fixed: the work is shared out.
include 'example.inc'

program imbalance_barrier
    use example
    implicit none
    integer :: step

    call start()
    do step = 1, steps
        call advance()
    end do
    call finish()

contains

    subroutine advance()
        !$omp parallel
        call work(merge(even_share(), heavy_on(0), fixed))
        !$omp barrier ! culprit
        call log_barrier()
        call work(light)
        !$omp end parallel
    end subroutine
end program

! OmpSequentialSingle: one thread builds a table, while the others wait for it.
! Fixed: every thread builds a part.
include 'example.inc'

program sequential_single
    use example
    implicit none
    integer :: step

    call start()
    do step = 1, steps
        call tabulate()
    end do
    call finish()

contains

    subroutine tabulate()
        !$omp parallel
        call work(merge(even_share(), light, fixed))
        !$omp single ! culprit
        call work(merge(0.0_dp, heavy - light, fixed))
        !$omp end single
        call log_barrier()
        !$omp end parallel
    end subroutine
end program

! OmpSequentialMaster: thread 0 prepares each step, while the others wait at the next barrier.
! Fixed: every thread prepares a part.
include 'example.inc'

program sequential_master
    use example
    implicit none
    integer :: step

    call start()
    do step = 1, steps
        call prepare()
    end do
    call finish()

contains

    subroutine prepare()
        !$omp parallel
        call lap()
        !$omp master ! culprit
        call work(merge(0.0_dp, heavy - light, fixed))
        !$omp end master
        !$omp barrier ! where they wait
        call log_barrier()
        call work(merge(even_share(), light, fixed))
        !$omp end parallel
    end subroutine
end program

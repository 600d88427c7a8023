! OmpTooFewSections: only one section is left, so all other threads have nothing to do.
! Fixed: every thread takes a part of its work.
include 'example.inc'

program too_few_sections
    use example
    implicit none
    integer :: step

    call start()
    do step = 1, steps
        if (fixed) then
            call solve_together()
        else
            call solve()
        end if
    end do
    call finish()

contains

    subroutine solve()
        !$omp parallel
        call lap()
        !$omp sections ! culprit
        !$omp section
        call work(heavy)
        !$omp end sections
        call log_barrier()
        !$omp end parallel
    end subroutine

    subroutine solve_together()
        !$omp parallel
        call work(heavy / threads)
        call log_barrier()
        !$omp end parallel
    end subroutine
end program

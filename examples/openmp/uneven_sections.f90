! OmpUnevenSections: of two models, each with a thread of its own, one takes five times as long.
! Fixed: the work is split in the middle.
include 'example.inc'

program uneven_sections
    use example
    implicit none
    integer :: step

    call start()
    do step = 1, steps
        call couple()
    end do
    call finish()

contains

    subroutine couple()
        real(dp), parameter :: half = (light + heavy) / 2

        !$omp parallel num_threads(2)
        call lap()
        !$omp sections ! culprit
        !$omp section
        call work(merge(half, heavy, fixed))
        !$omp section
        call work(merge(half, light, fixed))
        !$omp end sections
        call log_barrier()
        !$omp end parallel
    end subroutine
end program

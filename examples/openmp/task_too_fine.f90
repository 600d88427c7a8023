! OmpTaskTooFine: each particle is a task, which costs more to manage than to run.
! Fixed: a task moves a thousand particles.
include 'example.inc'

program task_too_fine
    use example
    implicit none
    integer, parameter :: particles = 2000
    real(dp), parameter :: particle_seconds = 2.5e-7_dp

    call start()
    call move()
    call finish()

contains

    subroutine move()
        integer :: grain, first

        grain = merge(particles / 2, 1, fixed)
        !$omp parallel
        !$omp single
        do while (running())
            do first = 1, particles, grain
                !$omp task ! culprit
                call work(grain * particle_seconds)
                !$omp end task
            end do
        end do
        !$omp end single
        !$omp end parallel
    end subroutine
end program

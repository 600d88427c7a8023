! OmpImbalanceLoop: the rows of a triangle grow, and the last thread gets the longest ones.
! Fixed: a thread takes the next row when it is free.
include 'example.inc'

program imbalance_loop
    use example
    implicit none
    integer, parameter :: rows = 1000
    integer :: step

    call start()
    do step = 1, steps
        if (fixed) then
            call sweep_dynamically()
        else
            call sweep()
        end if
    end do
    call finish()

contains

    subroutine update(row)
        integer, intent(in) :: row

        call work(1.3e-7_dp * row)
    end subroutine

    subroutine sweep()
        integer :: row

        !$omp parallel
        !$omp do schedule(static) ! culprit
        do row = 1, rows
            call update(row)
        end do
        !$omp end do
        call log_barrier()
        !$omp end parallel
    end subroutine

    subroutine sweep_dynamically()
        integer :: row

        !$omp parallel
        !$omp do schedule(dynamic, 2)
        do row = 1, rows
            call update(row)
        end do
        !$omp end do
        call log_barrier()
        !$omp end parallel
    end subroutine
end program

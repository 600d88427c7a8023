! OmpStartupShutdown: a region is started for each short row.
! Fixed: one region holds all rows.
include 'example.inc'

program startup_shutdown
    use example
    implicit none
    integer, parameter :: rows = 10000
    real(dp), parameter :: row_seconds = 1e-6_dp

    call start()
    do while (running())
        if (fixed) then
            call smooth_at_once()
        else
            call smooth()
        end if
    end do
    call finish()

contains

    subroutine smooth()
        integer :: row

        do row = 1, rows
            !$omp parallel ! culprit
            call work(row_seconds / threads)
            !$omp end parallel
        end do
    end subroutine

    subroutine smooth_at_once()
        !$omp parallel
        call work(rows * row_seconds / threads)
        !$omp end parallel
    end subroutine
end program

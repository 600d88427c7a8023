! OmpFrequentAtomic: every event is added to a shared total at once.
! Fixed: a thread adds up a batch by itself first.
include 'example.inc'

program frequent_atomic
    use example
    implicit none
    integer, parameter :: batch = 100000
    integer(selected_int_kind(18)) :: total = 0

    call start()
    !$omp parallel
    do while (running())
        if (fixed) then
            call tally_privately()
        else
            call tally()
        end if
    end do
    !$omp end parallel
    call finish()

contains

    subroutine tally()
        integer :: event

        call lap()
        do event = 1, batch
            !$omp atomic ! culprit
            total = total + mod(event, 4)
        end do
        call log_wait()
    end subroutine

    subroutine tally_privately()
        integer :: event, mine

        call lap()
        mine = 0
        do event = 1, batch
            mine = mine + mod(event, 4)
        end do
        call log_work()
        !$omp atomic
        total = total + mine
        call log_wait()
    end subroutine
end program

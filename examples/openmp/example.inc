! What the OpenMP examples share: made-up work, and a stopwatch for each thread, against which a
! diagnosis can be checked. psc needs none of this.
module example
    use, intrinsic :: iso_fortran_env, only: dp => real64, error_unit
    use omp_lib
    implicit none

    integer, parameter :: steps = 4
    ! Seconds of work in one step.
    real(dp), parameter :: light = 0.01_dp, heavy = 0.05_dp

    integer, protected :: threads
    logical, protected :: fixed

    type, private :: stopwatch
        real(dp) :: mark = 0 ! the last reading; 0 for a thread that took no part
        real(dp) :: work = 0, wait = 0
        integer :: barriers = 0
        real(dp) :: arrival(steps) = 0
        character(128) :: gap = '' ! keeps the threads on different cache lines
    end type
    type(stopwatch), allocatable, private :: stopwatches(:)
    real(dp), private :: started
    real(dp), private :: reading = 1 ! the seconds that it takes to read the clock

contains

    subroutine give_up(reason)
        character(*), intent(in) :: reason

        write (error_unit, '(a)') reason
        stop 2
    end subroutine

    subroutine time_a_reading()
        real(dp) :: first, last
        integer :: attempt, i

        do attempt = 1, 10
            first = omp_get_wtime()
            do i = 1, 100
                last = omp_get_wtime()
            end do
            reading = min(reading, (last - first) / 100)
        end do
    end subroutine

    subroutine start()
        character(16) :: argument

        call get_command_argument(1, argument)
        fixed = command_argument_count() == 1 .and. argument == 'fixed'
        if (command_argument_count() > 0 .and. .not. fixed) call give_up('the only argument is: fixed')
        threads = omp_get_max_threads()
        if (threads < 2) call give_up('this program needs 2 or more threads')
        allocate (stopwatches(0:threads - 1))
        call time_a_reading()
        started = omp_get_wtime()
    end subroutine

    ! For the examples that repeat something short until the time for all steps is over.
    logical function running()
        running = omp_get_wtime() < started + steps * heavy
    end function

    ! Reads this thread's stopwatch, and gives the seconds since the last reading.
    subroutine lap(seconds)
        real(dp), intent(out), optional :: seconds
        real(dp) :: last

        associate (mine => stopwatches(omp_get_thread_num()))
            last = mine%mark
            mine%mark = omp_get_wtime()
            if (present(seconds)) seconds = mine%mark - last
        end associate
    end subroutine

    subroutine log_work()
        real(dp) :: seconds

        call lap(seconds)
        associate (mine => stopwatches(omp_get_thread_num()))
            mine%work = mine%work + seconds
        end associate
    end subroutine

    subroutine log_wait()
        real(dp) :: seconds

        call lap(seconds)
        associate (mine => stopwatches(omp_get_thread_num()))
            mine%wait = mine%wait + seconds
        end associate
    end subroutine

    ! This thread has been idle since its last reading, and stays so until all others are. Every
    ! thread logs equally many barriers; the nth of each belong together.
    subroutine log_barrier()
        associate (mine => stopwatches(omp_get_thread_num()))
            if (mine%barriers == steps) call give_up('the log is full')
            mine%barriers = mine%barriers + 1
            mine%arrival(mine%barriers) = max(mine%mark, started)
        end associate
    end subroutine

    ! Keeps the core busy until a deadline, so that every machine takes equally long.
    subroutine work(seconds)
        real(dp), intent(in) :: seconds
        real(dp) :: begin

        begin = omp_get_wtime()
        associate (mine => stopwatches(omp_get_thread_num()))
            do
                mine%mark = omp_get_wtime()
                if (mine%mark >= begin + seconds) exit
            end do
            mine%work = mine%work + (mine%mark - begin) + reading ! half of the first and half of the last
        end associate
    end subroutine

    ! This thread's work in a step where one thread has a heavy part and the others light ones.
    real(dp) function heavy_on(late_thread)
        integer, intent(in) :: late_thread

        heavy_on = merge(heavy, light, omp_get_thread_num() == late_thread)
    end function

    ! The same work, shared out evenly.
    real(dp) function even_share()
        even_share = light + (heavy - light) / threads
    end function

    ! Prints the log of each thread.
    subroutine finish()
        real(dp) :: elapsed
        integer :: thread, barrier

        elapsed = omp_get_wtime() - started
        do thread = 0, threads - 1
            associate (watch => stopwatches(thread))
                do barrier = 1, watch%barriers
                    watch%wait = watch%wait + maxval(stopwatches%arrival(barrier)) - watch%arrival(barrier)
                end do
                if (watch%mark > 0) print '("rank 0, thread ", i0, ":", 2(a, f10.6, " s,"), a, f10.6, " s")', &
                    thread, ' elapsed', elapsed, ' work', watch%work, ' wait', watch%wait
            end associate
        end do
    end subroutine
end module

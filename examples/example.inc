! What the examples share: made-up work, and a log of the marked call's times, against which a
! diagnosis can be checked. psc needs none of this.
module example
    use, intrinsic :: iso_c_binding, only: c_int, c_long
    use, intrinsic :: iso_fortran_env, only: dp => real64, error_unit
    use mpi_f08
    implicit none

    integer, parameter :: steps = 4
    ! Seconds of work in one step.
    real(dp), parameter :: light = 0.03_dp, heavy = 0.09_dp

    integer, protected :: rank, ranks
    integer, protected :: left, right ! neighbours on a ring
    logical, protected :: fixed

    integer, parameter, private :: max_calls = 2**20
    integer, private :: calls = 0
    real(dp), private :: started, worked = 0, entered(max_calls), returned(max_calls)

    interface
        subroutine clock_gettime(clock, time) bind(c)
            import :: c_int, c_long
            integer(c_int), value :: clock
            integer(c_long), intent(out) :: time(2)
        end subroutine
        subroutine usleep(microseconds) bind(c)
            import :: c_int
            integer(c_int), value :: microseconds
        end subroutine
    end interface

contains

    ! All ranks of a host share this clock, which is not true of MPI_Wtime.
    real(dp) function now()
        integer(c_int), parameter :: clock_monotonic = 1
        integer(c_long) :: time(2)

        call clock_gettime(clock_monotonic, time)
        now = time(1) + 1e-9_dp * time(2)
    end function

    ! Keeps the core busy until a deadline, so that every machine takes equally long.
    subroutine work(seconds)
        real(dp), intent(in) :: seconds
        real(dp) :: begin

        begin = now()
        do while (now() < begin + seconds)
        end do
        worked = worked + (now() - begin)
    end subroutine

    ! This rank's work in a step where one rank has a heavy part and the others light ones.
    real(dp) function heavy_on(late_rank)
        integer, intent(in) :: late_rank

        heavy_on = merge(heavy, light, rank == late_rank)
    end function

    ! The same work, shared out evenly.
    real(dp) function even_share()
        even_share = light + (heavy - light) / ranks
    end function

    ! A barrier that sleeps outside MPI, so that the logging is no bottleneck of its own.
    subroutine meet()
        type(MPI_Request) :: request
        logical :: done

        call MPI_Ibarrier(MPI_COMM_WORLD, request)
        done = .false.
        do while (.not. done)
            call usleep(500)
            call MPI_Test(request, done, MPI_STATUS_IGNORE)
        end do
    end subroutine

    subroutine give_up(reason)
        character(*), intent(in) :: reason

        write (error_unit, '(a)') reason
        call MPI_Abort(MPI_COMM_WORLD, 2)
    end subroutine

    subroutine start()
        character(16) :: argument

        call MPI_Init()
        call MPI_Comm_rank(MPI_COMM_WORLD, rank)
        call MPI_Comm_size(MPI_COMM_WORLD, ranks)
        if (ranks < 2) call give_up('this program needs 2 or more ranks')
        call get_command_argument(1, argument)
        fixed = command_argument_count() == 1 .and. argument == 'fixed'
        if (command_argument_count() > 0 .and. .not. fixed) call give_up('the only argument is: fixed')
        left = modulo(rank - 1, ranks)
        right = modulo(rank + 1, ranks)
        call meet()
        started = now()
    end subroutine

    ! Every rank logs equally many calls; the nth of each belong together.
    subroutine enter()
        if (calls == max_calls) call give_up('the log is full')
        calls = calls + 1
        entered(calls) = now()
    end subroutine

    subroutine leave()
        returned(calls) = now()
    end subroutine

    ! Prints this rank's log. Its calls waited until the latest of the `count` ranks from `first`
    ! on had entered theirs.
    subroutine finish(first, count)
        integer, intent(in) :: first, count
        real(dp), allocatable :: everyone(:, :), latest(:)
        real(dp) :: elapsed, inside, waiting

        elapsed = now() - started
        allocate (everyone(calls, 0:ranks - 1), latest(calls))
        call meet()
        call MPI_Allgather(entered, calls, MPI_REAL8, everyone, calls, MPI_REAL8, MPI_COMM_WORLD)
        latest(:) = maxval(everyone(:, first:first + count - 1), dim=2)
        inside = sum(returned(:calls) - entered(:calls))
        waiting = sum(max(0.0_dp, min(latest, returned(:calls)) - entered(:calls)))
        print '("rank ", i0, ":", 3(a, f10.6, " s,"), a, f10.6, " s")', rank, &
            ' elapsed', elapsed, ' work', worked, ' call', inside, ' wait', waiting
        call MPI_Finalize()
    end subroutine
end module

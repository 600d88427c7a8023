! The same calls through mpif.h, the mpi module (-DMODULE) or mpi_f08 (-DF08), on two ranks.
! Writes the same ledger as ledger.c.
#define COUNTED(bytes, name, arguments) call name arguments; call enter("name", __LINE__, bytes)
#define CHECK(condition) if (.not. (condition)) error stop __LINE__

#ifdef F08
#define HANDLE(kind) type(kind)
#define STATUS_TYPE type(MPI_Status)
#define SOURCE_OF(status) status%MPI_SOURCE
#else
#define HANDLE(kind) integer
#define STATUS_TYPE integer, dimension(MPI_STATUS_SIZE)
#define SOURCE_OF(status) status(MPI_SOURCE)
#endif

program bindings
#if defined F08
    use mpi_f08
#elif defined MODULE
    use mpi
#endif
    implicit none
#if !defined F08 && !defined MODULE
    include 'mpif.h'
#endif
    integer, parameter :: room = 8
    integer, volatile :: out(room), in(room)
    integer :: ledger, error, rank, peer, i
    character(32) :: ledger_name
    HANDLE(MPI_Comm) :: world

    write (ledger_name, '(a, i0)') 'ledger.', getpid()
    open (newunit=ledger, file=ledger_name)
    COUNTED(0, MPI_Init, (error))
    world = MPI_COMM_WORLD
    call MPI_Comm_rank(world, rank, error)
    peer = 1 - rank
    out = [(100*rank + i, i=1, room)]
    in = 0
    call messages()
    call requests()
    call in_place()
    call bottom()
    call window()
    call file()
    call refusal()
#ifdef F08
    call modern()
#endif
    COUNTED(0, MPI_Finalize, (error))
    print '(a, i0, a)', 'rank ', rank, ': done'

contains

    subroutine enter(name, line, bytes)
        character(*), intent(in) :: name
        integer, intent(in) :: line, bytes

        CHECK(error == MPI_SUCCESS)
        write (ledger, '(5a, i0, a, i0, a)') '{"call":"', trim(adjustl(name)), '","file":"', &
            __FILE__, &
            '","line":', line, ',"thread":0,"count":1,"bytes":', bytes, '}'
    end subroutine

    subroutine check_arrival(owner, count)
        integer, intent(in) :: owner, count

        CHECK(all(in(:count) == [(100*owner + i, i=1, count)]))
        in = 0
    end subroutine

    subroutine messages()
        STATUS_TYPE :: status
        HANDLE(MPI_Message) :: message
        integer :: round

        do round = 1, 3
            COUNTED(4*round, MPI_Send, (out, round, MPI_INTEGER, peer, round, world, error))
            COUNTED(4*round, MPI_Recv, (in, room, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, world, MPI_STATUS_IGNORE, error))
            call check_arrival(peer, round)
        end do
        COUNTED(32, MPI_Sendrecv, (out, 4, MPI_INTEGER, peer, 0, in, room, MPI_INTEGER, MPI_ANY_SOURCE, 0, world, status, error))
        CHECK(SOURCE_OF(status) == peer)
        call check_arrival(peer, 4)
        COUNTED(20, MPI_Send, (out, 5, MPI_INTEGER, peer, 0, world, error))
        COUNTED(0, MPI_Mprobe, (MPI_ANY_SOURCE, MPI_ANY_TAG, world, message, MPI_STATUS_IGNORE, error))
        COUNTED(20, MPI_Mrecv, (in, room, MPI_INTEGER, message, MPI_STATUS_IGNORE, error))
        call check_arrival(peer, 5)
        COUNTED(0, MPI_Send, (out, room, MPI_INTEGER, MPI_PROC_NULL, 0, world, error))
        COUNTED(0, MPI_Barrier, (world, error))
    end subroutine

    subroutine requests()
        HANDLE(MPI_Request) :: pair(2)
        integer :: which
        logical :: done

        COUNTED(12, MPI_Irecv, (in, room, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, world, pair(1), error))
        COUNTED(12, MPI_Isend, (out, 3, MPI_INTEGER, peer, 0, world, pair(2), error))
        COUNTED(0, MPI_Waitall, (2, pair, MPI_STATUSES_IGNORE, error))
        call check_arrival(peer, 3)
        COUNTED(0, MPI_Recv_init, (in, room, MPI_INTEGER, peer, 0, world, pair(2), error))
        COUNTED(8, MPI_Start, (pair(2), error))
        COUNTED(8, MPI_Ssend, (out, 2, MPI_INTEGER, peer, 0, world, error))
        COUNTED(0, MPI_Waitany, (2, pair, which, MPI_STATUS_IGNORE, error))
        print '(a, i0, a, i0)', 'rank ', rank, ': completed request ', which
        call check_arrival(peer, 2)
        COUNTED(0, MPI_Request_free, (pair(2), error))
        COUNTED(0, MPI_Ibarrier, (world, pair(1), error))
        done = .false.
        do while (.not. done)
            COUNTED(0, MPI_Test, (pair(1), done, MPI_STATUS_IGNORE, error))
        end do
    end subroutine

    subroutine in_place()
        HANDLE(MPI_Comm) :: copy

        COUNTED(0, MPI_Comm_dup, (world, copy, error))
        in = out
        COUNTED(12, MPI_Allreduce, (MPI_IN_PLACE, in, 3, MPI_INTEGER, MPI_MAX, copy, error))
        call check_arrival(1, 3)
        in(2*rank + 1:2*rank + 2) = out(:2)
        COUNTED(8, MPI_Allgather, (MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 2, MPI_INTEGER, copy, error))
        CHECK(all(in(:4) == [1, 2, 101, 102]))
        in = out
        if (rank == 0) then
            COUNTED(12, MPI_Gather, (MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 3, MPI_INTEGER, 0, copy, error))
            CHECK(all(in(:6) == [1, 2, 3, 101, 102, 103]))
        else
            COUNTED(12, MPI_Gather, (out, 3, MPI_INTEGER, in, 0, MPI_DATATYPE_NULL, 0, copy, error))
        end if
        COUNTED(0, MPI_Comm_free, (copy, error))
    end subroutine

    subroutine bottom()
        integer(MPI_ADDRESS_KIND) :: address(1)
        HANDLE(MPI_Datatype) :: absolute

        in = out
        call MPI_Get_address(in, address(1), error)
        call MPI_Type_create_hindexed(1, [5], address, MPI_INTEGER, absolute, error)
        call MPI_Type_commit(absolute, error)
        COUNTED(20, MPI_Bcast, (MPI_BOTTOM, 1, absolute, 1, world, error))
        call check_arrival(1, 5)
        call MPI_Type_free(absolute, error)
    end subroutine

    subroutine window()
        integer(MPI_ADDRESS_KIND), parameter :: bytes = 4*room, origin = 0
        HANDLE(MPI_Win) :: exposed
        integer, allocatable, volatile :: memory(:) ! aligned: MPICH 4.0 rounds the base down

        memory = out
        COUNTED(0, MPI_Win_create, (memory, bytes, 4, MPI_INFO_NULL, world, exposed, error))
        COUNTED(0, MPI_Win_fence, (0, exposed, error))
        COUNTED(24, MPI_Get, (in, 6, MPI_INTEGER, peer, origin, 6, MPI_INTEGER, exposed, error))
        COUNTED(0, MPI_Win_fence, (0, exposed, error))
        call check_arrival(peer, 6)
        COUNTED(0, MPI_Win_free, (exposed, error))
    end subroutine

    ! A string's length is a hidden argument after all the others, here on the stack.
    subroutine file()
        character(*), parameter :: longer_name = 'fortran.data.not'
        integer(MPI_OFFSET_KIND) :: start
        HANDLE(MPI_File) :: data
        logical :: exists

        start = 4*room*rank
        COUNTED(0, MPI_File_open, (world, longer_name(:12), MPI_MODE_CREATE + MPI_MODE_RDWR, MPI_INFO_NULL, data, error))
        COUNTED(0, MPI_File_set_view, (data, start, MPI_INTEGER, MPI_INTEGER, 'native', MPI_INFO_NULL, error))
        COUNTED(28, MPI_File_write_all, (data, out, 7, MPI_INTEGER, MPI_STATUS_IGNORE, error))
        start = 0
        COUNTED(28, MPI_File_read_at, (data, start, in, 7, MPI_INTEGER, MPI_STATUS_IGNORE, error))
        call check_arrival(rank, 7)
        COUNTED(0, MPI_File_close, (data, error))
        inquire (file='fortran.data', exist=exists)
        CHECK(exists)
    end subroutine

    subroutine refusal()
        integer :: refused, class

        call MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN, error)
        COUNTED(0, MPI_Send, (out, 1, MPI_INTEGER, 2, 0, world, refused))
        call MPI_Error_class(refused, class, error)
        CHECK(class == MPI_ERR_RANK)
    end subroutine

#ifdef F08
    ! No error argument, and an array section with gaps.
    subroutine modern()
        COUNTED(16, MPI_Send, (out(1:room:2), 4, MPI_INTEGER, peer, 0, world))
        COUNTED(16, MPI_Recv, (in, room, MPI_INTEGER, peer, 0, world, MPI_STATUS_IGNORE))
        CHECK(all(in(:4) == 100*peer + [1, 3, 5, 7]))
#ifdef LARGE
        COUNTED(12, MPI_Allreduce, (out, in, 3_MPI_COUNT_KIND, MPI_INTEGER, MPI_MAX, world))
        call check_arrival(1, 3)
#endif
    end subroutine
#endif
end program

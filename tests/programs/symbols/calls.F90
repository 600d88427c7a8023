! MPI calls in the binding that -DMPIF_H, -DUSE_MPI or -DUSE_MPI_F08 selects.
#define NEXT_LINE_IN(name) call expect(name, __LINE__ + 1)
#ifdef USE_MPI_F08
#define COMM_TYPE type(MPI_Comm)
#define REQUEST_TYPE type(MPI_Request)
#else
#define COMM_TYPE integer
#define REQUEST_TYPE integer
#endif

module binding
#if defined USE_MPI_F08
  use mpi_f08
#elif defined USE_MPI
  use mpi
#else
  include 'mpif.h'
#endif
end module

module halo
  use binding
  implicit none
contains
  subroutine exchange(comm, request, steps)
    COMM_TYPE :: comm
    REQUEST_TYPE :: request
    integer :: steps, step, ierror
    real :: values(4)
    interface
      subroutine unused()
      end subroutine
    end interface

    NEXT_LINE_IN('halo::exchange')
    call MPI_Start(request, ierror)
    do step = 1, steps
      if (steps > 0) then
        ! call MPI_Wait(request, MPI_STATUS_IGNORE, ierror) in a comment does not count,
        if (steps > 99) print *, 'nor does call MPI_Wait(request) in a text'
        NEXT_LINE_IN('halo::exchange')
        call MPI_Wait(request, MPI_STATUS_IGNORE, ierror)
      end if
      NEXT_LINE_IN('halo::exchange')
      CALL mpi_barrier (comm, ierror)
      NEXT_LINE_IN('halo::exchange')
      call MPI_Bcast(values, 4, MPI_REAL, & ! continued
                     ! after a comment
                     0, comm, ierror)
    end do
  end subroutine

  subroutine ends_in_call(comm, ierror)
    COMM_TYPE :: comm
    integer :: ierror

    NEXT_LINE_IN('halo::ends_in_call')
    call MPI_Barrier(comm, ierror)
  end subroutine

  ! A negative line may also be unknown: not every line table tells these two apart.
  subroutine waits_twice(first, second)
    REQUEST_TYPE :: first, second
    integer :: ierror

    call expect('halo::waits_twice', -(__LINE__ + 1))
    call MPI_Wait(first, MPI_STATUS_IGNORE, ierror)
    call expect('halo::waits_twice', -(__LINE__ + 1))
    call MPI_Wait(second, MPI_STATUS_IGNORE, ierror)
  end subroutine
end module

subroutine outside_modules()
  use binding
  integer :: ierror

  NEXT_LINE_IN('outside_modules')
  call MPI_Barrier(MPI_COMM_WORLD, ierror)
end subroutine

program solver
  use halo
  implicit none
  REQUEST_TYPE :: request
  integer :: ierror

  call exchange(MPI_COMM_WORLD, request, 1 + command_argument_count())
  call ends_in_call(MPI_COMM_WORLD, ierror)
  call waits_twice(request, request)
  call outside_modules()
  call contained()
  !$omp parallel num_threads(1)
  NEXT_LINE_IN('solver')
  call MPI_Barrier(MPI_COMM_WORLD, ierror)
  call expect('', 0)
  !$omp end parallel
  NEXT_LINE_IN('solver')
  call MPI_Finalize(ierror)
contains
  subroutine contained()
    NEXT_LINE_IN('solver::contained')
    call MPI_Barrier(MPI_COMM_WORLD, ierror)
  end subroutine
end program

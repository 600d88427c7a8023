! mesh_fortran VARIANT: rank 1 has extra work in a module procedure. The log is planted.c's.
module mesh
  use, intrinsic :: iso_c_binding
  implicit none
  integer, parameter :: steps = 10
  real(c_double), parameter :: common_units = 8, operations_a_unit = 2d5
  real(c_double), volatile :: state = 2

  interface
    subroutine choose_variant(name) bind(c)
      import
      character(kind=c_char) :: name(*)
    end subroutine
    real(c_double) function excess(is_late, size) bind(c)
      import
      integer(c_int), value :: is_late, size
    end function
    subroutine start_log() bind(c)
    end subroutine
    subroutine begin_work(worker) bind(c)
      import
      integer(c_int), value :: worker
    end subroutine
    subroutine end_common(worker) bind(c)
      import
      integer(c_int), value :: worker
    end subroutine
    subroutine end_extra(worker) bind(c)
      import
      integer(c_int), value :: worker
    end subroutine
    subroutine end_step() bind(c)
    end subroutine
    subroutine print_log(rank, workers) bind(c)
      import
      integer(c_int), value :: rank, workers
    end subroutine
  end interface

contains

  subroutine refine(units)
    real(c_double), intent(in) :: units
    real(c_double) :: x
    integer :: i

    call begin_work(0)
    x = state
    do i = 1, int(units * operations_a_unit); x = 1 + 3 / x; end do ! refining
    state = x
    call end_extra(0)
  end subroutine

  subroutine solve(units)
    real(c_double), intent(in) :: units
    real(c_double) :: x
    integer :: i

    call begin_work(0)
    x = state
    do i = 1, int(units * operations_a_unit); x = 1 + 5 / x; end do
    state = x
    call end_common(0)
  end subroutine
end module

program planted
  use mesh
  use mpi_f08
  implicit none
  character(16) :: variant
  integer :: rank, ranks, step

  call get_command_argument(1, variant)
  call choose_variant(trim(variant) // c_null_char)
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  call start_log()
  do step = 1, steps
    call refine(excess(merge(1, 0, rank == 1), ranks))
    call solve(common_units)
    call MPI_Barrier(MPI_COMM_WORLD)
    call end_step()
  end do
  call print_log(rank, 1)
  call MPI_Finalize()
end program

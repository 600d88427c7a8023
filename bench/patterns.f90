! The patterns of patterns.c, with the same arguments and output.
module steps
  use mpi
  implicit none
  integer :: rank, ierror
  double precision :: sent = 1, received
contains
  subroutine iprobe()
    logical :: found

    call MPI_Iprobe(1 - rank, 0, MPI_COMM_WORLD, found, MPI_STATUS_IGNORE, ierror)
  end subroutine

  subroutine pingpong()
    if (rank == 0) call MPI_Send(sent, 1, MPI_DOUBLE_PRECISION, 1, 0, MPI_COMM_WORLD, ierror)
    call MPI_Recv(received, 1, MPI_DOUBLE_PRECISION, 1 - rank, 0, MPI_COMM_WORLD, &
                  MPI_STATUS_IGNORE, ierror)
    if (rank == 1) call MPI_Send(sent, 1, MPI_DOUBLE_PRECISION, 0, 0, MPI_COMM_WORLD, ierror)
  end subroutine

  subroutine exchange()
    integer :: requests(2)

    call MPI_Irecv(received, 1, MPI_DOUBLE_PRECISION, 1 - rank, 0, MPI_COMM_WORLD, requests(1), &
                   ierror)
    call MPI_Isend(sent, 1, MPI_DOUBLE_PRECISION, 1 - rank, 0, MPI_COMM_WORLD, requests(2), ierror)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, ierror)
  end subroutine

  subroutine allreduce()
    call MPI_Allreduce(sent, received, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, ierror)
  end subroutine

  subroutine repeat_step(step, iterations, seconds)
    procedure(iprobe) :: step
    integer, intent(in) :: iterations
    double precision, intent(out) :: seconds
    integer :: i

    call MPI_Barrier(MPI_COMM_WORLD, ierror)
    seconds = MPI_Wtime()
    do i = 1, iterations
      call step()
    end do
    seconds = MPI_Wtime() - seconds
  end subroutine
end module

program patterns
  use steps
  implicit none
  procedure(iprobe), pointer :: step
  character(32) :: name, count
  integer :: iterations, operations = 1
  double precision :: seconds

  call get_command_argument(1, name)
  call get_command_argument(2, count)
  select case (name)
  case ('iprobe')
    step => iprobe
  case ('pingpong')
    step => pingpong
    operations = 2
  case ('exchange')
    step => exchange
  case ('allreduce')
    step => allreduce
  case default
    stop 'usage: patterns iprobe|pingpong|exchange|allreduce ITERATIONS'
  end select
  read (count, *) iterations

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call repeat_step(step, iterations / 10, seconds) ! warms up
  call repeat_step(step, iterations, seconds)
  if (rank == 0) print '(a, f0.3)', 'nanoseconds ', 1d9 * seconds / iterations / operations
  call MPI_Finalize(ierror)
end program

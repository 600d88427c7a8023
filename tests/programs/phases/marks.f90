! A marked MPI program. One name is padded with blanks, as Fortran's texts are.
program marks
  use mpi
  use psc
  implicit none
  character(32) :: padded = 'step'
  integer :: step, error, rank, total = 0

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  do step = 1, 7
    call psc_phase_begin(padded)
    call psc_region_begin('count')
    call MPI_Allreduce(step, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
    call psc_region_end('count')
    call psc_phase_end('step')
    call MPI_Pcontrol(1)
    call MPI_Barrier(MPI_COMM_WORLD, error)
    call MPI_Pcontrol(0)
  end do
  if (rank == 0) print '(a, i0)', 'total ', total
  call MPI_Finalize(error)
end program

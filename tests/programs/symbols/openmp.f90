! As openmp.c.
module solver
contains
  subroutine constructs(count, field)
    integer :: count, i, j
    real :: field(count)
    !$omp parallel ! => omp parallel in solver::constructs
    call work(1)
    !$omp single ! => omp single in solver::constructs
    call work(2)
    !$omp end single
    call work(3)
    !$omp do ! => omp for in solver::constructs
    rows: do i = 1, count
      do j = 1, max(count, 1)
        call work(j)
      end do
      call work(4)
    end do rows
    !$omp end do
    call work(5)
    !$omp barrier ! => omp barrier in solver::constructs
    call work(6)
    !$OMP DO SCHEDULE(DYNAMIC) ! => omp for in solver::constructs
    do i = 1, count
      call work(i)
    end do
    !$omp sections ! => omp sections in solver::constructs
    !$omp section
    call work(7)
    !$omp section
    call work(8)
    !$omp end sections
    !$omp critical ! => omp critical in solver::constructs
    call work(9)
    !$omp end critical
    !$omp single ! => omp single in solver::constructs
    call work(10)
    !$omp end single nowait
    !$omp single ! => omp single in solver::constructs
    call work(11)
    !$omp end single
    !$omp task ! => omp task in solver::constructs
    call work(count)
    !$omp end task
    !$omp do ordered & ! => omp for in solver::constructs
    !$omp& schedule(dynamic)
    do i = 1, count
      call work(i)
      !$omp ordered ! => omp ordered in solver::constructs
      call work(12)
      !$omp end ordered
    end do
    !$omp workshare ! => omp for in solver::constructs
    field = field + 1
    !$omp end workshare
    call work(13)
    !$omp end parallel
  end subroutine

  subroutine orphans(count)
    integer :: count, i
    !$omp do ! => omp for in solver::orphans
    do i = 1, count
      call work(i)
    end do
    !$omp do ! => omp for in solver::orphans
    do i = 1, count
      call work(i + 1)
    end do
    !$omp single ! => omp single in solver::orphans
    call work(14)
    !$omp end single
    !$omp do
    do i = 1, count
      call work(i + 2)
    end do
    !$omp end do nowait
    !$omp barrier ! => omp barrier in solver::orphans
    !$omp do ! => omp for in solver::orphans
    do i = 1, count
      call work(15)
    end do
  end subroutine
end module

program directives
  use solver
  integer :: count, i
  real :: field(1) = 0
  count = command_argument_count() + 1
  call constructs(count, field)
  call orphans(count)
  !$omp parallel do ! => omp for in directives
  do i = 1, count
    call work(i)
  end do
  !$omp parallel do schedule(dynamic) & ! => omp for in directives
  !$omp firstprivate(count)
  do i = 1, count
    call work(i)
  end do
end program

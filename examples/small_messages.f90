! SmallMessages: the ranks pass an array round a ring, one value at a time.
! Fixed: one message carries the whole array.
include 'example.inc'

program small_messages
    use example
    implicit none
    integer, parameter :: length = 100000
    real(dp) :: out(length) = 0, in(length) = 0
    type(MPI_Status) :: status
    integer :: step, n, i

    call start()
    n = merge(length, 1, fixed)
    do step = 1, steps
        call work(light)
        do i = 1, length, n
            call enter()
            call MPI_Sendrecv(out(i), n, MPI_REAL8, right, 0, in(i), n, MPI_REAL8, left, 0, MPI_COMM_WORLD, status) ! culprit
            call leave()
        end do
    end do
    call finish(left, 1)
end program

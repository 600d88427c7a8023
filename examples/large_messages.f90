! LargeMessages: each rank sends its whole grid to a neighbour that needs only the first row.
! Fixed: it sends that row.
include 'example.inc'

program large_messages
    use example
    implicit none
    integer, parameter :: row = 2048, grid = row * row, sweeps = 20
    real(dp) :: mine(grid) = 0, theirs(grid) = 0
    type(MPI_Status) :: status
    integer :: sweep, count

    call start()
    count = merge(row, grid, fixed)
    do sweep = 1, sweeps
        call work(0.01_dp)
        call enter()
        call MPI_Sendrecv(mine, count, MPI_REAL8, right, 0, theirs, count, MPI_REAL8, left, 0, MPI_COMM_WORLD, status) ! culprit
        call leave()
    end do
    call finish(left, 1)
end program

! WaitAtScan: rank 0 has more work, and every higher rank needs its count for a running sum.
! Fixed: the work is shared out evenly.
include 'example.inc'

program wait_at_scan
    use example
    implicit none
    integer :: count = 1, offset
    integer :: step

    call start()
    do step = 1, steps
        call work(merge(even_share(), heavy_on(0), fixed))
        call enter()
        call MPI_Scan(count, offset, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD) ! culprit
        call leave()
    end do
    call finish(0, rank)
end program

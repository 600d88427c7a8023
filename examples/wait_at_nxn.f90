! WaitAtNxN: the last rank has more work, so all others wait for it in a global sum.
! Fixed: the work is shared out evenly.
include 'example.inc'

program wait_at_nxn
    use example
    implicit none
    real(dp) :: part = 1, total
    integer :: step

    call start()
    do step = 1, steps
        call work(merge(even_share(), heavy_on(ranks - 1), fixed))
        call enter()
        call MPI_Allreduce(part, total, 1, MPI_REAL8, MPI_SUM, MPI_COMM_WORLD) ! culprit
        call leave()
    end do
    call finish(0, ranks)
end program

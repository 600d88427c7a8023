! LateProcessAtRoot: the last rank has more work, so the root waits for its part of a sum.
! Fixed: the root and the others take over some of that work.
include 'example.inc'

program late_process_at_root
    use example
    implicit none
    real(dp) :: part = 1, total
    integer :: step

    call start()
    do step = 1, steps
        call work(merge(even_share(), heavy_on(ranks - 1), fixed))
        call enter()
        call MPI_Reduce(part, total, 1, MPI_REAL8, MPI_SUM, 0, MPI_COMM_WORLD) ! culprit
        call leave()
    end do
    call finish(0, merge(ranks, 0, rank == 0))
end program

! OmpImbalanceRegion: the last thread has the largest part of the mesh.
! Fixed: the parts are equally large.
include 'example.inc'

program imbalance_region
    use example
    implicit none
    integer :: step

    call start()
    do step = 1, steps
        call relax()
    end do
    call finish()

contains

    subroutine relax()
        !$omp parallel ! culprit
        call work(merge(even_share(), heavy_on(threads - 1), fixed))
        call log_barrier()
        !$omp end parallel
    end subroutine
end program

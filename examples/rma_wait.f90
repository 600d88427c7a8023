! RmaWait: rank 0 has more work, so all others wait for it at the fence that ends each epoch.
! Fixed: the work is shared out evenly.
include 'example.inc'

program rma_wait
    use, intrinsic :: iso_c_binding, only: c_ptr
    use example
    implicit none
    integer(MPI_ADDRESS_KIND), parameter :: bytes = 8, offset = 0
    real(dp), asynchronous :: edge = 1
    type(c_ptr) :: halo
    type(MPI_Win) :: window
    integer :: step

    call start()
    call MPI_Win_allocate(bytes, int(bytes), MPI_INFO_NULL, MPI_COMM_WORLD, halo, window)
    call MPI_Win_fence(0, window)
    do step = 1, steps
        call work(merge(even_share(), heavy_on(0), fixed))
        call MPI_Put(edge, 1, MPI_REAL8, right, offset, 1, MPI_REAL8, window)
        call enter()
        call MPI_Win_fence(0, window) ! culprit
        call leave()
    end do
    call MPI_Win_free(window)
    call finish(0, ranks)
end program

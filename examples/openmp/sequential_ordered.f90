! OmpSequentialOrdered: records are compressed inside the block that writes them in order.
! Fixed: only the writing is ordered.
include 'example.inc'

program sequential_ordered
    use example
    implicit none
    integer, parameter :: items = 240
    ! Seconds for each item.
    real(dp), parameter :: compressing = 0.0008_dp, writing = 0.00001_dp

    call start()
    call save()
    call finish()

contains

    subroutine save()
        integer :: item

        !$omp parallel do ordered schedule(static, 1)
        do item = 1, items
            call work(merge(compressing, 0.0_dp, fixed))
            !$omp ordered ! culprit
            call log_wait()
            call work(merge(writing, compressing + writing, fixed))
            !$omp end ordered
        end do
    end subroutine
end program

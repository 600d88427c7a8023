! OmpCritical: each element is computed inside the critical section that adds it to the matrix.
! Fixed: only the adding is critical.
include 'example.inc'

program critical
    use example
    implicit none
    integer, parameter :: items = 240
    ! Seconds for each item.
    real(dp), parameter :: computing = 0.0008_dp, adding = 0.00001_dp

    call start()
    call assemble()
    call finish()

contains

    subroutine assemble()
        integer :: item

        !$omp parallel do schedule(dynamic)
        do item = 1, items
            call work(merge(computing, computing / 8, fixed))
            !$omp critical ! culprit
            call log_wait()
            call work(merge(adding, computing * 7 / 8 + adding, fixed))
            !$omp end critical
        end do
    end subroutine
end program

! OmpSerialCode: the first thread refines the mesh alone, between the regions.
! Fixed: that moves into the region.
include 'example.inc'

program serial_code
    use example
    implicit none
    integer :: step

    call start()
    do step = 1, steps
        call advance()
    end do
    call finish()

contains

    subroutine refine(seconds)
        real(dp), intent(in) :: seconds
        real(dp), volatile :: width ! or the compiler would drop the loop
        real(dp) :: deadline
        integer :: cell

        width = 1
        deadline = omp_get_wtime() + seconds
        call lap()
        do while (omp_get_wtime() < deadline)
            do cell = 1, 10000
                width = 1 + 1 / (2 + 1 / (3 + 1 / width)) ! culprit
            end do
        end do
        call log_work()
    end subroutine

    subroutine advance()
        if (.not. fixed) call refine(heavy - light)
        !$omp parallel
        call log_barrier()
        if (fixed) call refine((heavy - light) / threads)
        call work(light)
        !$omp end parallel
    end subroutine
end program

! OmpLock: one lock guards all buckets of a table.
! Fixed: each bucket has its own.
include 'example.inc'

program lock
    use example
    implicit none
    integer, parameter :: buckets = 240
    ! Seconds for each bucket.
    real(dp), parameter :: hashing = 0.0001_dp, inserting = 0.0007_dp

    call start()
    call insert()
    call finish()

contains

    subroutine insert()
        integer(omp_lock_kind) :: locks(buckets)
        integer :: bucket, guard

        do bucket = 1, buckets
            call omp_init_lock(locks(bucket))
        end do
        !$omp parallel do schedule(dynamic) private(guard)
        do bucket = 1, buckets
            guard = merge(bucket, 1, fixed)
            call work(hashing)
            call omp_set_lock(locks(guard)) ! culprit
            call log_wait()
            call work(inserting)
            call omp_unset_lock(locks(guard))
        end do
        do bucket = 1, buckets
            call omp_destroy_lock(locks(bucket))
        end do
    end subroutine
end program

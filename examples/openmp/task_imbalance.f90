! OmpTaskImbalance: one branch of a tree holds nearly all the work, and each branch is a task.
! Fixed: the tree is cut into many equal tasks.
include 'example.inc'

program task_imbalance
    use example
    implicit none
    real(dp), parameter :: tree_seconds = 0.24_dp

    call start()
    call search()
    call finish()

contains

    real(dp) function share_of(branch, branches)
        integer, intent(in) :: branch, branches

        if (fixed) then
            share_of = 1.0_dp / branches
        else
            share_of = merge(0.85_dp, 0.15_dp / (branches - 1), branch == 1)
        end if
    end function

    subroutine search()
        integer :: branches, branch

        branches = merge(100 * threads, 4, fixed)
        !$omp parallel
        call lap()
        !$omp single
        do branch = 1, branches
            !$omp task firstprivate(branch) ! culprit
            call work(tree_seconds * share_of(branch, branches))
            !$omp end task
        end do
        !$omp end single
        call log_barrier()
        !$omp end parallel
    end subroutine
end program

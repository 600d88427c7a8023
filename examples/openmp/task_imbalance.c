/* OmpTaskImbalance: one branch of a tree holds nearly all the work, and each branch is a task.
 * Fixed: the tree is cut into many equal tasks. */
#include "example.h"

static const double tree_seconds = 0.24;

static double share_of(int branch, int branches)
{
    if (fixed)
        return 1.0 / branches;
    return branch == 0 ? 0.85 : 0.15 / (branches - 1);
}

static void search(void)
{
    int branches = fixed ? 100 * threads : 4;

#pragma omp parallel
    {
        lap();
#pragma omp single
        for (int branch = 0; branch < branches; branch++) {
#pragma omp task /* culprit */
            work(tree_seconds * share_of(branch, branches));
        }
        log_barrier();
    }
}

int main(int argc, char **argv)
{
    start(argc, argv);
    search();
    finish();
}

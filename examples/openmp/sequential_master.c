/* OmpSequentialMaster: thread 0 prepares each step, while the others wait at the next barrier.
 * Fixed: every thread prepares a part. */
#include "example.h"

static void prepare(void)
{
#pragma omp parallel
    {
        lap();
#pragma omp master /* culprit */
        work(fixed ? 0 : heavy - light);
#pragma omp barrier /* where they wait */
        log_barrier();
        work(fixed ? even_share() : light);
    }
}

int main(int argc, char **argv)
{
    start(argc, argv);
    for (int step = 0; step < STEPS; step++)
        prepare();
    finish();
}

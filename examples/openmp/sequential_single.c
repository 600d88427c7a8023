/* OmpSequentialSingle: one thread builds a table, while the others wait for it.
 * Fixed: every thread builds a part. */
#include "example.h"

static void tabulate(void)
{
#pragma omp parallel
    {
        work(fixed ? even_share() : light);
#pragma omp single /* culprit */
        work(fixed ? 0 : heavy - light);
        log_barrier();
    }
}

int main(int argc, char **argv)
{
    start(argc, argv);
    for (int step = 0; step < STEPS; step++)
        tabulate();
    finish();
}

/* OmpUnevenSections: of two models, each with a thread of its own, one takes five times as long.
 * Fixed: the work is split in the middle. */
#include "example.h"

static void couple(void)
{
    double half = (light + heavy) / 2;

#pragma omp parallel num_threads(2)
    {
        lap();
#pragma omp sections /* culprit */
        {
#pragma omp section
            work(fixed ? half : heavy);
#pragma omp section
            work(fixed ? half : light);
        }
        log_barrier();
    }
}

int main(int argc, char **argv)
{
    start(argc, argv);
    for (int step = 0; step < STEPS; step++)
        couple();
    finish();
}

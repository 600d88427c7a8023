/* OmpImbalanceBarrier: thread 0 has more to predict, and all wait for it before they correct.
 * Fixed: the work is shared out. */
#include "example.h"

static void advance(void)
{
#pragma omp parallel
    {
        work(fixed ? even_share() : heavy_on(0));
#pragma omp barrier /* culprit */
        log_barrier();
        work(light);
    }
}

int main(int argc, char **argv)
{
    start(argc, argv);
    for (int step = 0; step < STEPS; step++)
        advance();
    finish();
}

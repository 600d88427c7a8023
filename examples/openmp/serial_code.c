/* OmpSerialCode: the first thread refines the mesh alone, between the regions.
 * Fixed: that moves into the region. */
#include "example.h"

static void refine(double seconds)
{
    volatile double width = 1; /* or the compiler would drop the loop */
    double end = now() + seconds;

    lap();
    while (now() < end)
        for (int cell = 0; cell < 10000; cell++)
            width = 1 + 1 / (2 + 1 / (3 + 1 / width)); /* culprit */
    log_work();
}

static void advance(void)
{
    if (!fixed)
        refine(heavy - light);
#pragma omp parallel
    {
        log_barrier();
        if (fixed)
            refine((heavy - light) / threads);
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

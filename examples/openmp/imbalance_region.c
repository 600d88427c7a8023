/* OmpImbalanceRegion: the last thread has the largest part of the mesh.
 * Fixed: the parts are equally large. */
#include "example.h"

static void relax(void)
{
#pragma omp parallel /* culprit */
    {
        work(fixed ? even_share() : heavy_on(threads - 1));
        log_barrier();
    }
}

int main(int argc, char **argv)
{
    start(argc, argv);
    for (int step = 0; step < STEPS; step++)
        relax();
    finish();
}

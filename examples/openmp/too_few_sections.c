/* OmpTooFewSections: only one section is left, so all other threads have nothing to do.
 * Fixed: every thread takes a part of its work. */
#include "example.h"

static void solve(void)
{
#pragma omp parallel
    {
        lap();
#pragma omp sections /* culprit */
        {
#pragma omp section
            work(heavy);
        }
        log_barrier();
    }
}

static void solve_together(void)
{
#pragma omp parallel
    {
        work(heavy / threads);
        log_barrier();
    }
}

int main(int argc, char **argv)
{
    start(argc, argv);
    for (int step = 0; step < STEPS; step++) {
        if (fixed)
            solve_together();
        else
            solve();
    }
    finish();
}

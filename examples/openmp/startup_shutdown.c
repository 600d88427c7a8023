/* OmpStartupShutdown: a region is started for each short row.
 * Fixed: one region holds all rows. */
#include "example.h"

enum {
    ROWS = 10000
};

static const double row_seconds = 1e-6;

static void smooth(void)
{
    for (int row = 0; row < ROWS; row++) {
#pragma omp parallel /* culprit */
        work(row_seconds / threads);
    }
}

static void smooth_at_once(void)
{
#pragma omp parallel
    work(ROWS * row_seconds / threads);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    while (running()) {
        if (fixed)
            smooth_at_once();
        else
            smooth();
    }
    finish();
}

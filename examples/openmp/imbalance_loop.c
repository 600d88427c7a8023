/* OmpImbalanceLoop: the rows of a triangle grow, and the last thread gets the longest ones.
 * Fixed: a thread takes the next row when it is free. */
#include "example.h"

enum {
    ROWS = 1000
};

static void update(int row)
{
    work(1.3e-7 * row);
}

static void sweep(void)
{
#pragma omp parallel
    {
#pragma omp for schedule(static) /* culprit */
        for (int row = 0; row < ROWS; row++)
            update(row);
        log_barrier();
    }
}

static void sweep_dynamically(void)
{
#pragma omp parallel
    {
#pragma omp for schedule(dynamic, 2)
        for (int row = 0; row < ROWS; row++)
            update(row);
        log_barrier();
    }
}

int main(int argc, char **argv)
{
    start(argc, argv);
    for (int step = 0; step < STEPS; step++) {
        if (fixed)
            sweep_dynamically();
        else
            sweep();
    }
    finish();
}

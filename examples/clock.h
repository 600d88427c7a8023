/* The clock of the examples' logs. */
#ifndef PSC_EXAMPLES_CLOCK_H
#define PSC_EXAMPLES_CLOCK_H

#include <time.h>

/* All ranks of a host share this clock, which is not true of MPI_Wtime, and it counts nanoseconds,
 * which is not true of every omp_get_wtime. */
static inline double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

#endif

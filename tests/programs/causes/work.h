/* Real computation, sleep and a thread's clock, for the planted programs. */
#ifndef PSC_TESTS_PROGRAMS_CAUSES_WORK_H
#define PSC_TESTS_PROGRAMS_CAUSES_WORK_H

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define NOINLINE __attribute__((noinline))

/* A fixed number of operations; a unit takes about a millisecond. Each operation needs the one
 * before, so a busy sibling thread of the core hardly slows it. It is a macro so that its samples
 * have the line of its use, and that line keeps the compiler from merging equal functions. */
#define COMPUTE(units)                                                                             \
    do {                                                                                           \
        unsigned long state = 1;                                                                   \
        for (long left = (long)(6e5 * (units)); left > 0; left--)                                  \
            state = state * state * 6364136223846793005UL + __LINE__;                              \
        __asm__ volatile("" : : "r"(state));                                                       \
    } while (0)

/* Leaves the core to others, so that more ranks or threads than cores keep their timing. */
static inline void nap(double milliseconds)
{
    long nanoseconds = (long)(1e6 * milliseconds);
    struct timespec time = {nanoseconds / 1000000000, nanoseconds % 1000000000};

    if (nanoseconds > 0)
        nanosleep(&time, NULL);
}

static inline double cpu_time(void)
{
    struct timespec time;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* MPICH turns the buffer off, and its launcher would then mix the lines of the ranks. */
static inline void write_whole_lines(void)
{
    static char buffer[BUFSIZ];

    setvbuf(stdout, buffer, _IOLBF, sizeof buffer);
}

static inline void stop(const char *reason)
{
    fprintf(stderr, "%s\n", reason);
    exit(2);
}

#endif

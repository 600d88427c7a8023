/* What the examples share: made-up work, and a log of the marked call's times, against which a
 * diagnosis can be checked. psc needs none of this. */
#ifndef PSC_EXAMPLES_EXAMPLE_H
#define PSC_EXAMPLES_EXAMPLE_H

#include "clock.h"

#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    STEPS = 4,
    MAX_CALLS = 1 << 20
};

/* Seconds of work in one step. */
static const double light = 0.03, heavy = 0.09;

static int rank, size;
static int left, right; /* neighbours on a ring */
static bool fixed;

static struct {
    double started, worked;
    int calls;
    double enter[MAX_CALLS], leave[MAX_CALLS];
} times;

/* Keeps the core busy until a deadline, so that every machine takes equally long. */
static inline void work(double seconds)
{
    double begin = now();

    while (now() < begin + seconds)
        continue;
    times.worked += now() - begin;
}

/* This rank's work in a step where one rank has a heavy part and the others light ones. */
static inline double heavy_on(int late_rank)
{
    return rank == late_rank ? heavy : light;
}

/* The same work, shared out evenly. */
static inline double even_share(void)
{
    return light + (heavy - light) / size;
}

/* A barrier that sleeps outside MPI, so that the logging is no bottleneck of its own. */
static inline void meet(void)
{
    MPI_Request request;

    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int done = 0; !done;) {
        nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL);
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    }
}

static inline void stop(const char *reason)
{
    fprintf(stderr, "%s\n", reason);
    MPI_Abort(MPI_COMM_WORLD, 2);
    exit(2);
}

static inline void join(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size < 2)
        stop("this program needs 2 or more ranks");
    left = (rank + size - 1) % size;
    right = (rank + 1) % size;
    meet();
    times.started = now();
}

static inline void start(int argc, char **argv)
{
    join();
    fixed = argc == 2 && strcmp(argv[1], "fixed") == 0;
    if (argc > 1 && !fixed)
        stop("the only argument is: fixed");
}

/* Every rank logs equally many calls; the nth of each belong together. */
static inline void enter(void)
{
    if (times.calls == MAX_CALLS)
        stop("the log is full");
    times.enter[times.calls] = now();
}

static inline void leave(void)
{
    times.leave[times.calls++] = now();
}

/* The part of a call that passed before its partner arrived. */
static inline double time_before(double arrival, double entered, double returned)
{
    if (arrival < entered)
        return 0;
    return (arrival < returned ? arrival : returned) - entered;
}

/* Prints this rank's log. Its calls waited until the latest of the `count` ranks from `first` on
 * had entered theirs. */
static inline void finish(int first, int count)
{
    double elapsed = now() - times.started, inside = 0, waiting = 0;
    int calls = times.calls;
    double(*entered)[calls] = malloc(size * sizeof *entered);

    if (!entered)
        stop("no memory for the log");
    meet();
    MPI_Allgather(times.enter, calls, MPI_DOUBLE, entered, calls, MPI_DOUBLE, MPI_COMM_WORLD);
    for (int call = 0; call < calls; call++) {
        double latest = 0;
        for (int other = first; other < first + count; other++)
            if (entered[other][call] > latest)
                latest = entered[other][call];
        inside += times.leave[call] - times.enter[call];
        waiting += time_before(latest, times.enter[call], times.leave[call]);
    }
    printf("rank %d: elapsed %.6f s, work %.6f s, call %.6f s, wait %.6f s\n", rank, elapsed,
           times.worked, inside, waiting);
    free(entered);
    MPI_Finalize();
}

#endif

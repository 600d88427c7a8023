/* What the OpenMP examples share: made-up work, and a stopwatch for each thread, against which a
 * diagnosis can be checked. psc needs none of this. */
#ifndef PSC_EXAMPLES_OPENMP_EXAMPLE_H
#define PSC_EXAMPLES_OPENMP_EXAMPLE_H

#include "../clock.h"

#include <omp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    STEPS = 4,
    MAX_THREADS = 1024
};

/* Seconds of work in one step. */
static const double light = 0.01, heavy = 0.05;

static int threads;
static bool fixed;
static double started;
static double reading = 1; /* the seconds that it takes to read the clock */

static struct stopwatch {
    _Alignas(128) double mark; /* the last reading; 0 for a thread that took no part */
    double work, wait;
    int barriers;
    double arrival[STEPS];
} stopwatches[MAX_THREADS];

static inline void stop(const char *reason)
{
    fprintf(stderr, "%s\n", reason);
    exit(2);
}

static inline void time_a_reading(void)
{
    for (int attempt = 0; attempt < 10; attempt++) {
        double first = now(), last = first;
        for (int i = 0; i < 100; i++)
            last = now();
        if ((last - first) / 100 < reading)
            reading = (last - first) / 100;
    }
}

static inline void start(int argc, char **argv)
{
    fixed = argc == 2 && strcmp(argv[1], "fixed") == 0;
    if (argc > 1 && !fixed)
        stop("the only argument is: fixed");
    threads = omp_get_max_threads();
    if (threads < 2 || threads > MAX_THREADS)
        stop("this program needs 2 to 1024 threads");
    time_a_reading();
    started = now();
}

/* For the examples that repeat something short until the time for all steps is over. */
static inline bool running(void)
{
    return now() < started + STEPS * heavy;
}

static inline struct stopwatch *my_stopwatch(void)
{
    return &stopwatches[omp_get_thread_num()];
}

/* The seconds since this thread's last reading. */
static inline double lap(void)
{
    struct stopwatch *mine = my_stopwatch();
    double last = mine->mark;

    mine->mark = now();
    return mine->mark - last;
}

static inline void log_work(void)
{
    my_stopwatch()->work += lap();
}

static inline void log_wait(void)
{
    my_stopwatch()->wait += lap();
}

/* This thread has been idle since its last reading, and stays so until all others are. Every thread
 * logs equally many barriers; the nth of each belong together. */
static inline void log_barrier(void)
{
    struct stopwatch *mine = my_stopwatch();

    if (mine->barriers == STEPS)
        stop("the log is full");
    mine->arrival[mine->barriers++] = mine->mark > started ? mine->mark : started;
}

/* Keeps the core busy until a deadline, so that every machine takes equally long. */
static inline void work(double seconds)
{
    double begin = now();
    struct stopwatch *mine = my_stopwatch();

    do
        mine->mark = now();
    while (mine->mark < begin + seconds);
    mine->work += mine->mark - begin + reading; /* half of the first and half of the last */
}

/* This thread's work in a step where one thread has a heavy part and the others light ones. */
static inline double heavy_on(int late_thread)
{
    return omp_get_thread_num() == late_thread ? heavy : light;
}

/* The same work, shared out evenly. */
static inline double even_share(void)
{
    return light + (heavy - light) / threads;
}

static inline double last_arrival(int barrier)
{
    double last = 0;

    for (int thread = 0; thread < threads; thread++)
        if (stopwatches[thread].arrival[barrier] > last)
            last = stopwatches[thread].arrival[barrier];
    return last;
}

/* Prints the log of each thread. */
static inline void finish(void)
{
    double elapsed = now() - started;

    for (int thread = 0; thread < threads; thread++) {
        struct stopwatch *watch = &stopwatches[thread];
        for (int barrier = 0; barrier < watch->barriers; barrier++)
            watch->wait += last_arrival(barrier) - watch->arrival[barrier];
        if (watch->mark > 0)
            printf("rank 0, thread %d: elapsed %.6f s, work %.6f s, wait %.6f s\n", thread, elapsed,
                   watch->work, watch->wait);
    }
}

#endif

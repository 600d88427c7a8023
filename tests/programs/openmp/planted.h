/* A planted imbalance, and the program's own log of it: one JSON object a line, in the file "log".
 * The threads sleep, so more threads than cores keep their timing. */
#ifndef PSC_TESTS_PROGRAMS_OPENMP_PLANTED_H
#define PSC_TESTS_PROGRAMS_OPENMP_PLANTED_H

#include "examples/clock.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_TEAM = 8,
    SHORT_NAP_MS = 5,
    LONG_NAP_MS = 65
};

struct meeting {
    int threads;
    double started[MAX_TEAM], arrived[MAX_TEAM];
};

struct mode {
    const char *name;
    void (*run)(void);
};

/* `delay` is time that the machine took from the thread, and not the planted wait. */
static inline void log_wait(int thread, double wait, double delay)
{
    FILE *log = fopen("log", "a");

    if (!log)
        abort();
    fprintf(log, "{\"thread\": %d, \"wait\": %f, \"delay\": %f}\n", thread, wait, delay);
    fclose(log);
}

static inline void nap(int milliseconds)
{
    usleep(1000 * milliseconds);
}

/* All threads of a team call this just before a barrier, for which thread 0 will be late. */
static inline void straggle(struct meeting *meeting)
{
    int me = omp_get_thread_num();

    meeting->started[me] = now();
    if (me == 0)
        meeting->threads = omp_get_num_threads();
    nap(me == 0 ? LONG_NAP_MS : SHORT_NAP_MS);
    meeting->arrived[me] = now();
}

/* One thread calls this after the barrier. */
static inline void log_meeting(const struct meeting *meeting)
{
    for (int thread = 1; thread < meeting->threads; thread++)
        log_wait(thread, meeting->arrived[0] - meeting->arrived[thread],
                 meeting->started[thread] - meeting->started[0]);
}

static inline void uneven_region(int threads)
{
    struct meeting meeting = {0, {0}, {0}};

#pragma omp parallel num_threads(threads) /* the uneven region */
    straggle(&meeting);
    log_meeting(&meeting);
    printf("a team of %d\n", meeting.threads);
    fflush(stdout);
}

/* The list of modes ends with an empty one. */
static inline void run_mode(const struct mode *modes, const char *name)
{
    while (modes->name && strcmp(modes->name, name ? name : "") != 0)
        modes++;
    if (!modes->name) {
        fputs("no such mode\n", stderr);
        exit(2);
    }
    modes->run();
}

#endif

/* Made-up work, and a log of how much of it each thread did in each phase. */
#ifndef PSC_TESTS_PROGRAMS_PHASES_PHASES_H
#define PSC_TESTS_PROGRAMS_PHASES_PHASES_H

#include "examples/clock.h"
#include "tests/programs/causes/work.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_PHASES = 8,
    MAX_THREADS = 2
};

static struct phase {
    const char *name;
    int executions;
    double first, began, elapsed; /* began is 0 outside it */
    double useful[MAX_THREADS], in_mpi, on_cpu;
} phases[MAX_PHASES];

static inline struct phase *phase_named(const char *name)
{
    struct phase *phase = phases;

    while (phase->name && strcmp(phase->name, name) != 0)
        if (++phase == phases + MAX_PHASES - 1)
            stop("too many phases");
    phase->name = name;
    return phase;
}

/* Phases may nest. The others' beginnings count from that of the first. */
static inline void log_begin(const char *name)
{
    struct phase *phase = phase_named(name);

    phase->began = now();
    phase->on_cpu -= cpu_time();
    if (phase->executions++ == 0)
        phase->first = phase->began;
}

static inline void log_end(const char *name)
{
    struct phase *phase = phase_named(name);

    phase->on_cpu += cpu_time();
    phase->elapsed += now() - phase->began;
    phase->began = 0;
}

static inline void log_useful(int thread, double since)
{
    double seconds = now() - since;

    for (struct phase *phase = phases; phase->name; phase++)
        if (phase->began > 0)
            phase->useful[thread] += seconds;
}

static inline void log_mpi(double since)
{
    double seconds = now() - since;

    for (struct phase *phase = phases; phase->name; phase++)
        if (phase->began > 0)
            phase->in_mpi += seconds;
}

#define TIMED(call)                                                                                \
    do {                                                                                           \
        double entered = now();                                                                    \
        call;                                                                                      \
        log_mpi(entered);                                                                          \
    } while (0)

/* Computes until a deadline, so that every machine takes equally long. */
static inline void work(double milliseconds)
{
    double began = now();

    while (now() < began + 1e-3 * milliseconds)
        COMPUTE(0.01);
    log_useful(0, began);
}

/* One JSON object for each phase, in seconds. */
static inline void print_log(int rank, int threads)
{
    write_whole_lines();
    for (const struct phase *phase = phases; phase->name; phase++) {
        printf("{\"rank\": %d, \"phase\": \"%s\", \"executions\": %d, \"from\": %f, "
               "\"elapsed\": %f, \"mpi\": %f, \"off_cpu\": %f, \"useful\": [",
               rank, phase->name, phase->executions, phase->first - phases[0].first, phase->elapsed,
               phase->in_mpi, phase->elapsed - phase->on_cpu);
        for (int thread = 0; thread < threads; thread++)
            printf("%f%s", phase->useful[thread], thread < threads - 1 ? ", " : "]}\n");
    }
}

#endif

/* A program's own log of its waits. Ranks that are waited for call arrive(event); a call that
 * waits for the last of them is wrapped in WAIT. print_truth gives one JSON object a line. */
#ifndef PSC_TESTS_PROGRAMS_WAITS_TRUTH_H
#define PSC_TESTS_PROGRAMS_WAITS_TRUTH_H

#include "examples/example.h"

enum {
    MAX_SITES = 32
};

static double arrivals[MAX_CALLS];
static struct {
    int site, event;
} waited_for[MAX_CALLS];
static struct site {
    const char *key;
    int line;
    double inside, waiting;
} sites[MAX_SITES];

/* The event is evaluated after the call, so it can come from the message. Keep it on one line. */
#define WAIT(key, event, call) (enter(), call, leave(), log_wait(key, __LINE__, event))

/* Sleeping leaves the cores to others, so more ranks than cores keep their timing. */
static inline void idle(double seconds)
{
    long nanoseconds = (long)(1e9 * seconds);

    nanosleep(&(struct timespec){nanoseconds / 1000000000, nanoseconds % 1000000000}, NULL);
}

static inline void arrive(int event)
{
    arrivals[event] = now();
}

static inline void log_wait(const char *key, int line, int event)
{
    int site = 0;

    while (sites[site].key && sites[site].line != line)
        if (++site == MAX_SITES)
            stop("too many sites");
    sites[site].key = key;
    sites[site].line = line;
    waited_for[times.calls - 1].site = site;
    waited_for[times.calls - 1].event = event;
}

/* Prints the log of the events from 0 to events - 1, and ends MPI. */
static inline void print_truth(int events)
{
    double elapsed = now() - times.started;

    meet();
    MPI_Allreduce(MPI_IN_PLACE, arrivals, events, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    for (int call = 0; call < times.calls; call++) {
        struct site *site = &sites[waited_for[call].site];
        int event = waited_for[call].event;

        if (event < 0 || event >= events || arrivals[event] == 0)
            stop("a call waited for an event that never happened");
        site->inside += times.leave[call] - times.enter[call];
        site->waiting += time_before(arrivals[event], times.enter[call], times.leave[call]);
    }
    for (const struct site *site = sites; site < sites + MAX_SITES && site->key; site++) {
        printf("{\"key\": \"%s\", \"line\": %d, \"rank\": %d, \"elapsed\": %f, \"call\": %f, "
               "\"wait\": %f}\n",
               site->key, site->line, rank, elapsed, site->inside, site->waiting);
        fflush(stdout);
    }
    MPI_Finalize();
}

static inline bool is(const char *argument, const char *word)
{
    return argument && strcmp(argument, word) == 0;
}

#endif

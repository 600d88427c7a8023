/* The threads of a rank that its monitor has seen, as the kernel shows them: their samples, and how
 * long they have waited for a processor. */
#ifndef PSC_AGENTS_LEAF_THREADS_H
#define PSC_AGENTS_LEAF_THREADS_H

#include "agents/sampler/sampler.h"

#include <sched.h>

struct psc_rank;

struct psc_rank_thread {
    pid_t id;                    /* 0 if it has ended, or cannot be seen from here */
    struct psc_sampler *sampler; /* may be NULL */
    int64_t period;
    double queued_seconds; /* ready to run but not running, as of the last look */
    double switches;       /* how often it has got a processor, then */
    /* Empty before the first look. The kernel refuses a set that is too small for the host. */
    cpu_set_t allowed[8192 / CPU_SETSIZE];
};

struct psc_threads {
    GArray *list;        /* struct psc_rank_thread, in the order of the segment's watches */
    const char *problem; /* interned: why a thread is not sampled */
    int64_t wanted;      /* until when the search has asked for faster sampling */
    int64_t hurried;     /* for how long it has had that */
    int64_t read, looked;
    double mpi_seconds; /* of the main thread, at the last look */
    double restless_seconds;
    bool is_restless; /* its threads sleep and wake too often to be sampled */
};

void psc_threads_init(struct psc_threads *threads);
void psc_threads_clear(struct psc_threads *threads);

/* The search wants to know what the rank is doing. */
void psc_threads_hurry(struct psc_threads *threads, int64_t now);

/* Adds new samples to the rank's history, and adjusts the rate. `crowd` is the number of threads
 * that the leaf samples. Returns how long the next call can wait. */
int64_t psc_threads_sample(struct psc_rank *rank, unsigned crowd, int64_t now);

/* Reads where the threads may run, and how long they have queued. */
void psc_threads_look(struct psc_rank *rank);

#endif

/* The simulated program: 48 call sites in 12 functions, with 10% of noise on every time.
 * Even ranks wait longer for their neighbours than odd ones, and a few starved ranks longer still.
 * All wait in an allreduce for a few slow ranks. Small messages are spread over 24 sites, and one
 * rank in 64 writes files. */
#ifndef PSC_BENCH_SCALE_MODEL_H
#define PSC_BENCH_SCALE_MODEL_H

#include "strategies/search.h"

enum {
    PSC_MODEL_SITES = 48,
    PSC_MODEL_CALLS = 1000, /* of each rank at each site */
    PSC_MODEL_OUTLIERS = 3, /* of each kind */
    PSC_MODEL_FEWEST_RANKS = 64,
};

static inline int psc_model_starved_rank(int job_size, int number)
{
    return job_size / 7 * (2 * number + 1);
}

static inline int psc_model_slow_rank(int job_size, int number)
{
    return job_size / 7 * (2 * number + 2) + 1;
}

struct psc_model;

struct psc_model *psc_model_create(int job_size);
void psc_model_destroy(struct psc_model *model);

/* The same for a rank each time. Its sites are those of struct psc_profile, and are valid until the
 * next call: a million ranks' would not fit into one machine. */
struct psc_observation psc_model_observe(struct psc_model *model, int rank);

#endif

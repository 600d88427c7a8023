/* What one rank did at one call site, or lost in one way at an OpenMP construct, with what a
 * finding there would show. */
#ifndef PSC_AGENTS_LEAF_PROFILE_H
#define PSC_AGENTS_LEAF_PROFILE_H

#include "common/rankset.h"
#include "strategies/search.h"

struct psc_profile {
    struct psc_site site; /* first, so that the search's results lead back here */
    enum psc_metric cost; /* PSC_METRIC_MPI_TIME, or one of OpenMP's */
    GArray *blames;       /* struct psc_blame; NULL if there are none */
    GArray *stacks;       /* struct psc_path; NULL if there are none */
    unsigned stack_samples;
    unsigned size_requests; /* experiments in which the search has asked for sizes */
    GArray *slots; /* guint: one line can have several return addresses, and several threads */
    uint64_t delay_site; /* as last computed, for this cost */
    enum psc_metric delay_cost;
    GArray *course;               /* its cost over time; NULL while that is negligible */
    struct psc_metrics *baseline; /* what it had when --delay was over, or NULL */
    const char *phase;            /* that holds nearly all its cost, unless that is the main loop */
    /* Only for OpenMP, where the slots are constructs. */
    struct psc_rankset *late_threads;
    GArray *lost; /* double: seconds, by thread */
    GArray *atomics;
};

#endif

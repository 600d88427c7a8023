/* The Slurm job that the frontend runs in, as its environment describes it. */
#ifndef PSC_FRONTEND_ALLOCATION_H
#define PSC_FRONTEND_ALLOCATION_H

#include <stdbool.h>

struct psc_allocation {
    int nodes; /* 0 outside a job */
    int tasks;
    int cpus_per_task; /* 0 unless the job asked for a number */
    bool is_local;     /* its only node is this host */
    bool in_step;      /* which holds the job's CPUs */
};

struct psc_allocation psc_allocation_of(char **environment);

#endif

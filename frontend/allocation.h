/* What the frontend has been given to run on: its Slurm job, and the cores of this host. */
#ifndef PSC_FRONTEND_ALLOCATION_H
#define PSC_FRONTEND_ALLOCATION_H

#include <stdbool.h>

struct psc_allocation {
    int nodes; /* 0 outside a job */
    int tasks;
    int cpus_per_task;     /* 0 unless the job asked for a number */
    const char *node_cpus; /* such as "8(x2),4"; part of the environment, or "" */
    bool is_local;         /* its only node is this host */
    bool in_step;          /* which holds the job's CPUs */
};

struct psc_allocation psc_allocation_of(char **environment);

/* The most CPUs, up to `wanted`, that each of so many ranks can have; 0 if not even one. */
int psc_allocation_room(const struct psc_allocation *job, int ranks, int wanted);

struct psc_cores {
    int count;        /* of those that a launcher would bind ranks to; 0 if not known */
    bool is_narrowed; /* we are bound to a part of them, as by taskset */
};

struct psc_cores psc_cores_of_host(void);

#endif

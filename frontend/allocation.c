#include "frontend/allocation.h"

#include <glib.h>

static int count_in(char **environment, const char *name)
{
    const char *value = g_environ_getenv(environment, name);
    gint64 count = 0;

    return value && g_ascii_string_to_signed(value, 10, 0, G_MAXINT, &count, NULL) ? (int)count : 0;
}

struct psc_allocation psc_allocation_of(char **environment)
{
    int nodes =
        MAX(count_in(environment, "SLURM_JOB_NUM_NODES"), count_in(environment, "SLURM_NNODES"));
    gint64 tasks = count_in(environment, "SLURM_NTASKS");

    if (nodes == 0)
        return (struct psc_allocation){0};
    if (tasks == 0)
        tasks = (gint64)nodes * MAX(1, count_in(environment, "SLURM_NTASKS_PER_NODE"));
    return (struct psc_allocation){
        .nodes = nodes,
        .tasks = (int)MIN(tasks, G_MAXINT),
        .cpus_per_task = count_in(environment, "SLURM_CPUS_PER_TASK"),
        /* salloc leaves its shell on the login node. */
        .is_local = nodes == 1 && count_in(environment, "SLURM_HET_SIZE") <= 1 &&
                    g_environ_getenv(environment, "SLURMD_NODENAME"),
        .in_step = g_environ_getenv(environment, "SLURM_STEP_ID") != NULL,
    };
}

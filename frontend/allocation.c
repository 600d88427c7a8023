#include "frontend/allocation.h"

#include <glib.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

/* The most that Linux can be built for. */
enum {
    MAX_CPUS = 8192
};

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
    const char *node_cpus = g_environ_getenv(environment, "SLURM_JOB_CPUS_PER_NODE");

    if (nodes == 0)
        return (struct psc_allocation){.node_cpus = ""};
    if (tasks == 0)
        tasks = (gint64)nodes * MAX(1, count_in(environment, "SLURM_NTASKS_PER_NODE"));
    return (struct psc_allocation){
        .nodes = nodes,
        .tasks = (int)MIN(tasks, G_MAXINT),
        .cpus_per_task = count_in(environment, "SLURM_CPUS_PER_TASK"),
        .node_cpus = node_cpus ? node_cpus : "",
        /* salloc leaves its shell on the login node. */
        .is_local = nodes == 1 && count_in(environment, "SLURM_HET_SIZE") <= 1 &&
                    g_environ_getenv(environment, "SLURMD_NODENAME"),
        .in_step = g_environ_getenv(environment, "SLURM_STEP_ID") != NULL,
    };
}

/* srun spreads the ranks over the nodes, so each node has to hold one. */
static bool holds(const struct psc_allocation *job, int ranks, int cpus_per_rank)
{
    g_auto(GStrv) groups = g_strsplit(job->node_cpus, ",", -1);
    double places = 0;

    if (!*groups)
        return (gint64)job->tasks * MAX(1, job->cpus_per_task) / cpus_per_rank >= ranks;
    for (char **group = groups; *group; group++) {
        char *rest;
        long on_each = strtol(*group, &rest, 10) / cpus_per_rank;
        if (on_each < 1)
            return false;
        places += (double)on_each * (g_str_has_prefix(rest, "(x") ? strtod(rest + 2, NULL) : 1);
    }
    return places >= ranks;
}

int psc_allocation_room(const struct psc_allocation *job, int ranks, int wanted)
{
    int cpus = MIN(wanted, MAX_CPUS);

    while (cpus > 0 && !holds(job, ranks, cpus))
        cpus--;
    return cpus;
}

/* Not through hwloc, which every start of the frontend would then have to load. */
static int count_cores(const cpu_set_t *cpus, size_t size)
{
    g_autoptr(GHashTable) cores = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (int cpu = 0; cpu < MAX_CPUS; cpu++) {
        if (!CPU_ISSET_S(cpu, size, cpus))
            continue;
        g_autofree char *path =
            g_strdup_printf("/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu);
        char *siblings;
        if (g_file_get_contents(path, &siblings, NULL, NULL))
            g_hash_table_add(cores, siblings);
    }
    return (int)g_hash_table_size(cores);
}

struct psc_cores psc_cores_of_host(void)
{
    cpu_set_t own[MAX_CPUS / CPU_SETSIZE];
    cpu_set_t all[MAX_CPUS / CPU_SETSIZE];

    /* Whoever asks for every processor gets those of the control group. */
    memset(all, 0xff, sizeof all);
    if (sched_getaffinity(0, sizeof own, own) < 0 || sched_setaffinity(0, sizeof all, all) < 0)
        return (struct psc_cores){0};
    sched_getaffinity(0, sizeof all, all);
    sched_setaffinity(0, sizeof own, own);
    return (struct psc_cores){count_cores(all, sizeof all), !CPU_EQUAL_S(sizeof all, all, own)};
}

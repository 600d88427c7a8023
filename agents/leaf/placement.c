#include "agents/leaf/placement.h"

#include <glob.h>
#include <hwloc.h>
#include <hwloc/glibc-sched.h>
#include <hwloc/linux.h>
#include <math.h>

typedef struct hwloc_bitmap_s cpu_mask;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(cpu_mask, hwloc_bitmap_free)

/* Read once, and only when something looks wrong. NULL if that fails. */
static hwloc_topology_t topology(void)
{
    static hwloc_topology_t loaded;
    static bool was_tried;

    if (was_tried)
        return loaded;
    was_tried = true;
    /* Plugins find devices, and take longer to load than all the rest. */
    g_setenv("HWLOC_PLUGINS_PATH", "", true);
    if (hwloc_topology_init(&loaded) < 0)
        return NULL;
    hwloc_topology_set_all_types_filter(loaded, HWLOC_TYPE_FILTER_KEEP_NONE);
    hwloc_topology_set_type_filter(loaded, HWLOC_OBJ_CORE, HWLOC_TYPE_FILTER_KEEP_ALL);
    /* That part would move us from processor to processor, onto the ranks'. */
    hwloc_topology_set_components(loaded, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    if (hwloc_topology_load(loaded) < 0)
        g_clear_pointer(&loaded, hwloc_topology_destroy);
    return loaded;
}

static const struct psc_rank_thread *thread_at(const struct psc_rank *rank, guint index)
{
    return &g_array_index(rank->threads.list, struct psc_rank_thread, index);
}

/* A list with the processors of each thread. */
static GPtrArray *create_masks(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)hwloc_bitmap_free);
}

/* A thread that we have not looked at gets none. */
static void add_masks(GPtrArray *masks, const struct psc_rank *rank)
{
    for (guint i = 0; i < rank->threads.list->len; i++) {
        const struct psc_rank_thread *thread = thread_at(rank, i);
        g_autoptr(cpu_mask) mask = hwloc_bitmap_alloc();

        hwloc_cpuset_from_glibc_sched_affinity(NULL, mask, (const cpu_set_t *)&thread->allowed,
                                               sizeof thread->allowed);
        if (!hwloc_bitmap_iszero(mask))
            g_ptr_array_add(masks, g_steal_pointer(&mask));
    }
}

static cpu_mask *unite(const GPtrArray *masks)
{
    cpu_mask *all = hwloc_bitmap_alloc();

    for (guint i = 0; i < masks->len; i++)
        hwloc_bitmap_or(all, all, masks->pdata[i]);
    return all;
}

static bool has_process(const GPtrArray *ranks, pid_t pid)
{
    for (guint i = 0; i < ranks->len; i++)
        if (((const struct psc_rank *)ranks->pdata[i])->pid == pid)
            return true;
    return false;
}

/* 0 if the process is gone. */
static pid_t parent_of(pid_t pid)
{
    static const char label[] = "\nPPid:";
    g_autofree char *path = g_strdup_printf("/proc/%d/status", pid);
    g_autofree char *text = NULL;
    const char *line = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, label) : NULL;

    return line ? (pid_t)strtol(line + strlen(label), NULL, 10) : 0;
}

static void add_strangers(GPtrArray *masks, const char *children_file, const GPtrArray *ranks)
{
    g_autofree char *children = NULL;
    pid_t pid;

    g_file_get_contents(children_file, &children, NULL, NULL);
    for (char *next = children; next && (pid = (pid_t)strtol(next, &next, 10));) {
        g_autoptr(cpu_mask) mask = hwloc_bitmap_alloc();

        if (!has_process(ranks, pid) && hwloc_linux_get_tid_cpubind(topology(), pid, mask) == 0)
            g_ptr_array_add(masks, g_steal_pointer(&mask));
    }
}

/* The ranks that other leaves have on this host are the other children of this one's launcher.
 * Only their first threads are sure to be at work. */
static void add_other_leaves(GPtrArray *masks, const struct psc_rank *rank, const GPtrArray *ranks)
{
    g_autofree char *pattern = g_strdup_printf("/proc/%d/task/*/children", parent_of(rank->pid));
    glob_t files = {0};

    glob(pattern, GLOB_NOSORT, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++)
        add_strangers(masks, files.gl_pathv[i], ranks);
    globfree(&files);
}

/* Whether more threads can run only on these processors than there are of them. */
static bool overflows(const cpu_mask *processors, const GPtrArray *masks)
{
    int confined = 0;

    for (guint i = 0; i < masks->len; i++)
        confined += hwloc_bitmap_isincluded(masks->pdata[i], processors);
    return confined > hwloc_bitmap_weight(processors);
}

static bool is_crowded(const struct psc_rank *rank, const GPtrArray *own, const GPtrArray *ranks)
{
    g_autoptr(GPtrArray) masks = create_masks();

    for (guint i = 0; i < ranks->len; i++)
        add_masks(masks, ranks->pdata[i]);
    if (rank->local_size > ranks->len)
        add_other_leaves(masks, rank, ranks);
    for (guint i = 0; i < own->len; i++)
        if ((!i || !hwloc_bitmap_isequal(own->pdata[i], own->pdata[i - 1])) &&
            overflows(own->pdata[i], masks))
            return true;
    /* Masks that overlap can be too few together, though each alone is enough. */
    g_autoptr(cpu_mask) all = unite(masks);
    return overflows(all, masks);
}

/* The host's ranks that other leaves have are taken to be like ours. */
static int count_host_threads(const struct psc_rank *rank, const GPtrArray *ranks)
{
    double count = 0;

    for (guint i = 0; i < ranks->len; i++)
        count += ((const struct psc_rank *)ranks->pdata[i])->threads.list->len;
    return (int)fmin(round(count * fmax(1, (double)rank->local_size / ranks->len)), G_MAXINT);
}

/* Threads on the hardware threads of one core do not queue, and what they lose is not known. With
 * two processors for each they have a core each, which spares most runs the topology. */
static bool shares_cores(const cpu_mask *allowed, int threads, int host_threads)
{
    int processors = hwloc_bitmap_weight(allowed);
    int cores = 0;

    if (threads < 2 || processors < threads || processors >= 2 * threads || !topology())
        return false;
    for (hwloc_obj_t core = NULL; (core = hwloc_get_next_obj_covering_cpuset_by_type(
                                       topology(), allowed, HWLOC_OBJ_CORE, core));)
        cores++;
    return cores < threads && hwloc_get_nbobjs_by_type(topology(), HWLOC_OBJ_CORE) >= host_threads;
}

static struct psc_metrics measure(const struct psc_rank *rank, const cpu_mask *allowed, int threads,
                                  int host_threads)
{
    struct psc_metrics metrics = {.value = {
                                      [PSC_METRIC_THREADS] = threads,
                                      [PSC_METRIC_ALLOWED_CPUS] = hwloc_bitmap_weight(allowed),
                                      [PSC_METRIC_HOST_THREADS] = host_threads,
                                  }};

    for (guint i = 0; i < rank->threads.list->len; i++)
        metrics.value[PSC_METRIC_QUEUED_TIME] += thread_at(rank, i)->queued_seconds / threads;
    return metrics;
}

void psc_ledger_check_placement(const struct psc_ledger *ledger, const struct psc_rank *rank,
                                const GPtrArray *ranks, double threshold)
{
    g_autoptr(GPtrArray) own = create_masks();
    double *totals = ledger->summary->totals;
    double life = psc_rank_life(rank);

    add_masks(own, rank);
    if (!own->len)
        return;
    g_autoptr(cpu_mask) allowed = unite(own);
    int host_threads = count_host_threads(rank, ranks);
    struct psc_result result = {.extent = PSC_EXTENT_RUN,
                                .metrics = measure(rank, allowed, (int)own->len, host_threads)};
    double queued = result.metrics.value[PSC_METRIC_QUEUED_TIME];

    totals[PSC_TOTAL_RANKS_ON_SIBLINGS] += shares_cores(allowed, (int)own->len, host_threads);
    if (!psc_is_severe(queued, life, threshold) || !topology())
        return;
    int processors = hwloc_get_nbobjs_by_type(topology(), HWLOC_OBJ_PU);
    if (host_threads <= processors && !is_crowded(rank, own, ranks)) {
        totals[PSC_TOTAL_DISPLACED_NS] += round(queued * PSC_BILLION);
        return;
    }
    result.metrics.value[PSC_METRIC_HOST_CPUS] = processors;
    result.property =
        psc_property_find(host_threads > processors ? "Oversubscribed" : "SharedCore");
    result.verdict = psc_property_evaluate(result.property, &result.metrics, life, threshold);
    psc_ledger_add(ledger, &result);
}

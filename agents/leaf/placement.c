#include "agents/leaf/placement.h"

#include <hwloc.h>
#include <hwloc/glibc-sched.h>
#include <math.h>

/* Reading it takes milliseconds, so it waits until something looks wrong. NULL if that fails. */
static hwloc_topology_t topology(void)
{
    static hwloc_topology_t loaded;
    static bool was_tried;

    if (!was_tried && hwloc_topology_init(&loaded) == 0) {
        hwloc_topology_set_all_types_filter(loaded, HWLOC_TYPE_FILTER_KEEP_NONE);
        hwloc_topology_set_type_filter(loaded, HWLOC_OBJ_CORE, HWLOC_TYPE_FILTER_KEEP_ALL);
        /* That part would move us from processor to processor, onto the ranks'. */
        hwloc_topology_set_components(loaded, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
        if (hwloc_topology_load(loaded) < 0)
            g_clear_pointer(&loaded, hwloc_topology_destroy);
    }
    was_tried = true;
    return loaded;
}

static const struct psc_rank_thread *thread_at(const struct psc_rank *rank, guint index)
{
    return &g_array_index(rank->threads.list, struct psc_rank_thread, index);
}

/* How many of a rank's threads can run only on these processors; on any, for NULL. */
static int count_confined(const struct psc_rank *rank, const cpu_set_t *processors)
{
    int count = 0;

    for (guint i = 0; i < rank->threads.list->len; i++) {
        const cpu_set_t *allowed = &thread_at(rank, i)->allowed;
        cpu_set_t common;
        CPU_AND(&common, allowed, processors ? processors : allowed);
        count += CPU_COUNT(allowed) > 0 && CPU_EQUAL(&common, allowed);
    }
    return count;
}

static int count_all_confined(const GPtrArray *ranks, const cpu_set_t *processors)
{
    int count = 0;

    for (guint i = 0; i < ranks->len; i++)
        count += count_confined(ranks->pdata[i], processors);
    return count;
}

static bool is_crowded(const struct psc_rank *rank, const GPtrArray *ranks)
{
    for (guint i = 0; i < rank->threads.list->len; i++) {
        const cpu_set_t *allowed = &thread_at(rank, i)->allowed;
        if ((!i || !CPU_EQUAL(allowed, &thread_at(rank, i - 1)->allowed)) &&
            count_all_confined(ranks, allowed) > CPU_COUNT(allowed))
            return true;
    }
    return false;
}

/* Threads on the hardware threads of one core do not queue, and what they lose is not known. */
static bool shares_cores(const cpu_set_t *allowed, int threads, int host_threads)
{
    int cores = 0;

    if (threads < 2 || CPU_COUNT(allowed) > 2 * threads || !topology())
        return false;
    hwloc_bitmap_t set = hwloc_bitmap_alloc();
    hwloc_cpuset_from_glibc_sched_affinity(topology(), set, allowed, sizeof *allowed);
    for (hwloc_obj_t core = NULL; (core = hwloc_get_next_obj_covering_cpuset_by_type(
                                       topology(), set, HWLOC_OBJ_CORE, core));)
        cores++;
    hwloc_bitmap_free(set);
    return cores < threads && hwloc_get_nbobjs_by_type(topology(), HWLOC_OBJ_CORE) >= host_threads;
}

void psc_ledger_check_placement(const struct psc_ledger *ledger, const struct psc_rank *rank,
                                const GPtrArray *ranks, double threshold)
{
    struct psc_result result = {.extent = PSC_EXTENT_RUN};
    double *metrics = result.metrics.value;
    double life = psc_rank_life(rank);
    int threads = count_confined(rank, NULL);
    cpu_set_t allowed;

    if (!threads)
        return;
    CPU_ZERO(&allowed);
    for (guint i = 0; i < rank->threads.list->len; i++) {
        CPU_OR(&allowed, &allowed, &thread_at(rank, i)->allowed);
        metrics[PSC_METRIC_QUEUED_TIME] += thread_at(rank, i)->queued_seconds / threads;
    }
    metrics[PSC_METRIC_GAIN] = metrics[PSC_METRIC_QUEUED_TIME];
    metrics[PSC_METRIC_THREADS] = threads;
    metrics[PSC_METRIC_ALLOWED_CPUS] = CPU_COUNT(&allowed);
    /* Other leaves may have more of the host's ranks. */
    metrics[PSC_METRIC_HOST_THREADS] =
        round(count_all_confined(ranks, NULL) * fmax(1, (double)rank->local_size / ranks->len));
    if (!psc_is_severe(metrics[PSC_METRIC_QUEUED_TIME], life, threshold)) {
        ledger->summary->totals[PSC_TOTAL_RANKS_ON_SIBLINGS] +=
            shares_cores(&allowed, threads, (int)metrics[PSC_METRIC_HOST_THREADS]);
        return;
    }
    if (!topology())
        return;
    metrics[PSC_METRIC_HOST_CPUS] = hwloc_get_nbobjs_by_type(topology(), HWLOC_OBJ_PU);
    if (metrics[PSC_METRIC_HOST_THREADS] > metrics[PSC_METRIC_HOST_CPUS])
        result.property = psc_property_find("Oversubscribed");
    else if (is_crowded(rank, ranks))
        result.property = psc_property_find("SharedCore");
    if (!result.property) {
        ledger->summary->totals[PSC_TOTAL_DISPLACED_NS] +=
            round(metrics[PSC_METRIC_QUEUED_TIME] * PSC_BILLION);
        return;
    }
    result.verdict = psc_property_evaluate(result.property, &result.metrics, life, threshold);
    psc_ledger_add(ledger, &result);
}

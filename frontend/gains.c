#include "frontend/gains.h"

#include <math.h>

GArray *psc_finding_sites(const struct psc_merged_finding *merged, double ns)
{
    GArray *sites = g_array_copy(merged->parts);
    double all = 0;

    /* At OpenMP's sites, each has the mean of its own threads. */
    for (guint i = 0; i < sites->len; i++)
        all += g_array_index(sites, struct psc_path, i).ns;
    for (guint i = 0; all > ns && i < sites->len; i++)
        g_array_index(sites, struct psc_path, i).ns *= ns / all;
    if (merged->key.extent == PSC_EXTENT_SITE)
        g_array_append_vals(sites, &(struct psc_path){{merged->key.place}, 1, ns}, 1);
    return sites;
}

const struct psc_delay *psc_delay_at(const struct psc_summary *summary,
                                     const struct psc_place *place, enum psc_metric cost)
{
    return g_hash_table_lookup(summary->delays, &(uint64_t){psc_delay_site(place, cost)});
}

/* How much sooner the rank could end as it is. */
static double slack_of(const struct psc_summary *summary, const struct psc_busy_rank *rank)
{
    const struct psc_merged_phase *run = psc_summary_phase(summary, PSC_PHASE_RUN, NULL);

    return run ? fmax(0, run->maxima[PSC_PHASE_LONGEST_NS] - rank->busy_ns) : INFINITY;
}

/* Delays of the whole job follow one another. Others may be side by side, and then add up only as
 * far as one rank has met them all. */
double psc_delay_excess(const struct psc_delay *delay)
{
    const double *sums = delay->sums;
    double excess = fmax(sums[PSC_DELAY_STOPPING], fmin(sums[PSC_DELAY_EXCESS], delay->reach_ns));

    /* Under --delay, charges cover more than the findings do. */
    return sums[PSC_DELAY_RECEIVED] > 0
               ? excess * fmin(1, sums[PSC_DELAY_WAITED] / sums[PSC_DELAY_RECEIVED])
               : delay->reach_ns;
}

static bool is_involved(const struct psc_busy_rank *rank, const struct psc_delay *delay)
{
    g_autoptr(psc_rankset) late = psc_rankset_create();

    psc_front_collect(&delay->late, late);
    return delay->sums[PSC_DELAY_STOPPING] > 0 || psc_rankset_has(late, rank->rank) ||
           psc_rankset_has(delay->partners, rank->rank) ||
           psc_busy_rank_may_call(rank, &delay->place);
}

/* A rank that has no part in the waits at either site will work as long as it did. */
static double bound_by_others(const struct psc_summary *summary, const struct psc_delay *delay,
                              const struct psc_delay *other)
{
    for (guint i = 0; i < summary->busiest->len; i++) {
        const struct psc_busy_rank *rank =
            &g_array_index(summary->busiest, struct psc_busy_rank, i);
        if (!is_involved(rank, delay) && !is_involved(rank, other))
            return slack_of(summary, rank);
    }
    return INFINITY;
}

double psc_delay_gain(const struct psc_summary *summary, const struct psc_delay *delay)
{
    return fmin(psc_delay_excess(delay), bound_by_others(summary, delay, delay));
}

double psc_function_bound(const struct psc_summary *summary, const struct psc_place *place)
{
    struct psc_place function = psc_place_function_only(place);

    for (guint i = 0; i < summary->busiest->len; i++) {
        const struct psc_busy_rank *rank =
            &g_array_index(summary->busiest, struct psc_busy_rank, i);
        if (rank->is_sampled && !psc_busy_rank_may_call(rank, &function))
            return slack_of(summary, rank);
    }
    return INFINITY;
}

/* Where the late ranks were waiting too, the gain is that of removing what they waited for. */
static double gain_with_chain(const struct psc_summary *summary, const struct psc_delay *delay)
{
    double gain = psc_delay_gain(summary, delay);

    for (guint i = 0; i < delay->passes->len; i++) {
        const struct psc_pass *pass = &g_array_index(delay->passes, struct psc_pass, i);
        const struct psc_delay *onward = g_hash_table_lookup(summary->delays, &pass->site);
        if (!onward || onward == delay)
            continue;
        double part = fmin(pass->ns, delay->reach_ns * pass->ns / psc_delay_settled_ns(delay));
        /* The origin of a longer chain has no part in the next link either. */
        bool is_origin = psc_delay_excess(onward) > part / 2;
        gain += fmin(fmin(part, onward->reach_ns),
                     is_origin ? bound_by_others(summary, onward, delay) : INFINITY);
    }
    return fmin(gain, fmax(delay->reach_ns, psc_delay_excess(delay)));
}

/* For one kind of wait, of which the finding has so many nanoseconds on so many ranks. */
static double gain_of_waits(const struct psc_summary *summary, const GArray *sites,
                            enum psc_metric cost, double ns, int ranks)
{
    double covered = 0;
    double gain = 0;

    for (guint i = 0; i < sites->len; i++) {
        const struct psc_path *site = &g_array_index(sites, struct psc_path, i);
        const struct psc_delay *delay = psc_delay_at(summary, site->frames, cost);
        if (!delay || delay->sums[PSC_DELAY_WAITED] <= 0)
            continue;
        double own = fmin(fmin(site->ns, ns), delay->sums[PSC_DELAY_WAITED]);
        double whole = gain_with_chain(summary, delay);
        gain += fmin(whole, fmax(own / ranks, whole * own / delay->sums[PSC_DELAY_WAITED]));
        covered += own;
    }
    return covered > 0 ? gain * ns / covered : ns / ranks;
}

/* Each rank would be done sooner by this part of the finding's seconds. The run is as short as the
 * rank that then ends last. One without the finding may have just too little of it. */
static double gain_of_work(const struct psc_finding *finding, const struct psc_summary *summary,
                           double part, double threshold)
{
    double gain = 0;
    double allowance = finding->seconds * fmax(0, 2 * threshold / finding->severity - 1);

    for (guint i = 0; i < finding->clusters->len; i++)
        gain = fmax(gain, part * g_array_index(finding->clusters, struct psc_cluster, i).seconds);
    for (guint r = 0; r < summary->busiest->len; r++) {
        const struct psc_busy_rank *rank =
            &g_array_index(summary->busiest, struct psc_busy_rank, r);
        double own = allowance;
        for (guint i = 0; i < finding->clusters->len; i++)
            if (psc_rankset_has(g_array_index(finding->clusters, struct psc_cluster, i).ranks,
                                rank->rank))
                own = g_array_index(finding->clusters, struct psc_cluster, i).seconds;
        gain = fmin(gain, part * own + slack_of(summary, rank) / PSC_BILLION);
    }
    return gain;
}

void psc_finding_predict(struct psc_finding *finding, const struct psc_merged_finding *merged,
                         const struct psc_summary *summary, double threshold)
{
    const double *sums = merged->evidence.value;
    enum psc_metric cost = merged->key.property->cost;
    int ranks = psc_rankset_count(finding->ranks);
    double ns = fmax(1, finding->seconds * ranks * PSC_BILLION);
    double work = psc_is_openmp_cost(cost) ? sums[PSC_METRIC_GAIN] : ns;
    g_autoptr(GArray) sites = psc_finding_sites(merged, ns);
    double gain = 0;

    if (merged->key.property->is_state)
        return;
    for (int metric = 0; metric < PSC_METRIC_COUNT; metric++) {
        if ((!psc_is_wait(metric) && metric != PSC_METRIC_POLL_TIME) || sums[metric] <= 0 ||
            (metric != (int)cost && cost != PSC_METRIC_MPI_TIME))
            continue;
        gain += gain_of_waits(summary, sites, metric, sums[metric], ranks) / PSC_BILLION;
        work -= sums[metric];
    }
    /* With the other ranks of a finding apart, each would seem to be alone in having it. */
    if (merged->key.only_rank >= 0)
        gain += fmax(0, work) / PSC_BILLION;
    else
        gain += gain_of_work(finding, summary, fmax(0, work) / ns, threshold);
    finding->gain_seconds = gain;
    if (sums[PSC_METRIC_BALANCED_GAIN] > 0)
        finding->balanced_gain_seconds =
            fmin(gain, sums[PSC_METRIC_BALANCED_GAIN] / ranks / PSC_BILLION);
}

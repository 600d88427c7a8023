#include "frontend/causes.h"

#include "frontend/gains.h"
#include "frontend/phases.h"
#include "frontend/results.h"

#include <math.h>

enum {
    MAX_CAUSES = 8
};
static const double least_cause = 0.05;

struct explained {
    struct psc_finding *finding;
    const struct psc_merged_finding *merged;
    GArray *origins;
    double gathered; /* the share that imbalances have taken */
};

struct psc_causes {
    const struct psc_summary *summary;
    GHashTable *origins;
    GArray *waits; /* struct explained */
};

static void clear_explained(gpointer explained)
{
    g_array_unref(((struct explained *)explained)->origins);
}

struct psc_causes *psc_causes_create(const struct psc_summary *summary)
{
    struct psc_causes *causes = g_new(struct psc_causes, 1);

    *causes = (struct psc_causes){summary, psc_origins_trace(summary),
                                  g_array_new(false, false, sizeof(struct explained))};
    g_array_set_clear_func(causes->waits, clear_explained);
    return causes;
}

void psc_causes_destroy(struct psc_causes *causes)
{
    g_hash_table_unref(causes->origins);
    g_array_unref(causes->waits);
    g_free(causes);
}

static void add_cause(struct psc_finding *finding, const struct psc_origin *origin, double share,
                      double seconds)
{
    const struct psc_path *path = &origin->what.path;
    struct psc_cause *cause = psc_finding_add_cause(finding);

    cause->share = fmin(1, share);
    cause->seconds = seconds;
    cause->activity = origin->what.activity;
    cause->place = path->frames[0];
    psc_rankset_add_all(cause->ranks, origin->what.ranks);
    psc_rankset_add_all(cause->threads, origin->what.threads);
    if (origin->what.is_between)
        cause->after = path->frames[1];
    else if (path->depth > 1)
        g_array_append_vals(cause->stack, &path->frames[1], (guint)path->depth - 1);
}

/* The late ranks keep the share that no origin explains. Origins are those of all ranks' waits at a
 * site, so a finding of one rank keeps to the ranks that it has waited for. */
static void replace_causes(struct psc_finding *finding, const GArray *origins, bool is_of_one_rank)
{
    g_autoptr(psc_rankset) late = psc_rankset_create();
    guint bare = finding->causes->len;
    double rest = 1;

    for (guint i = 0; is_of_one_rank && i < bare; i++)
        psc_rankset_add_all(late, g_array_index(finding->causes, struct psc_cause, i).ranks);
    for (guint i = 0; i < MIN(origins->len, MAX_CAUSES); i++) {
        const struct psc_origin *origin = &g_array_index(origins, struct psc_origin, i);
        if (origin->share < least_cause || !psc_rankset_count(origin->what.ranks))
            continue;
        psc_ranks_narrow(origin->what.ranks, late);
        add_cause(finding, origin, origin->share, fmin(1, origin->share) * finding->seconds);
        rest -= origin->share;
    }
    while (rest < 1 && bare-- > 0) {
        struct psc_cause *cause = &g_array_index(finding->causes, struct psc_cause, bare);
        cause->share *= rest;
        if (cause->share < 2 * least_cause)
            g_array_remove_index(finding->causes, bare);
    }
    psc_finding_sort_causes(finding);
}

/* Serial code is known by the region after it, until samples say where it is. */
static void place_serial_code(struct psc_finding *finding)
{
    const struct psc_cause *first = (const void *)finding->causes->data;

    if (!finding->causes->len || first->activity != PSC_ACTIVITY_COMPUTING || first->share < 0.3)
        return;
    finding->extent = PSC_EXTENT_SITE;
    finding->place = first->place;
    g_array_append_vals(finding->stack, first->stack->data, first->stack->len);
}

void psc_causes_explain(struct psc_causes *causes, struct psc_finding *finding,
                        const struct psc_merged_finding *merged)
{
    enum psc_metric cost = merged->key.property->cost;
    double ns = fmax(1, finding->seconds * psc_rankset_count(finding->ranks) * PSC_BILLION);
    g_autoptr(GArray) sites = psc_finding_sites(merged, ns);
    g_autoptr(GArray) origins = psc_origins_create();

    for (guint i = 0; i < sites->len && cost != PSC_METRIC_OMP_FINE_TASKS; i++) {
        const struct psc_path *site = &g_array_index(sites, struct psc_path, i);
        const GArray *own =
            g_hash_table_lookup(causes->origins, psc_delay_at(causes->summary, site->frames, cost));
        for (guint k = 0; own && k < own->len; k++)
            psc_origins_add(origins, &g_array_index(own, struct psc_origin, k), site->ns / ns);
    }
    psc_origins_sort(origins);
    replace_causes(finding, origins, merged->key.only_rank >= 0);
    const struct psc_cause *first = (const void *)finding->causes->data;
    if (psc_is_wait(cost) && finding->causes->len && first->activity == PSC_ACTIVITY_COMPUTING)
        finding->gain_seconds =
            fmin(finding->gain_seconds,
                 (1 - first->share) * finding->gain_seconds +
                     psc_function_bound(causes->summary, &first->place) / PSC_BILLION);
    if (cost == PSC_METRIC_OMP_SERIAL)
        place_serial_code(finding);
    if (psc_is_wait(cost))
        g_array_append_vals(causes->waits,
                            &(struct explained){finding, merged, g_steal_pointer(&origins), 0}, 1);
}

static const struct psc_origin *find_origin(const GArray *origins, const struct psc_origin *like)
{
    for (guint i = 0; i < origins->len; i++)
        if (psc_origins_agree(&g_array_index(origins, struct psc_origin, i), like))
            return &g_array_index(origins, struct psc_origin, i);
    return NULL;
}

/* All the waits that one function explains. */
struct imbalance {
    struct psc_rankset *waiting;
    GArray *parts; /* struct psc_part, heaviest first */
    double excess_ns, gain_ns;
};

static int heavier_first(gconstpointer left, gconstpointer right)
{
    const struct psc_part *a = left;
    const struct psc_part *b = right;

    return (a->share < b->share) - (a->share > b->share);
}

static void gather_delays(const struct psc_causes *causes, const struct psc_origin *origin,
                          struct imbalance *imbalance)
{
    GHashTableIter iterator;
    gpointer key;
    gpointer origins;

    g_hash_table_iter_init(&iterator, causes->origins);
    while (g_hash_table_iter_next(&iterator, &key, &origins)) {
        const struct psc_delay *delay = key;
        const struct psc_origin *own = delay->cost ? find_origin(origins, origin) : NULL;
        if (!own)
            continue;
        struct psc_part part = {delay->place,
                                fmin(1, own->share * delay->sums[PSC_DELAY_WAITED] / origin->share),
                                psc_property_costing(delay->cost)->key};
        if (part.share > least_cause / 5)
            g_array_append_val(imbalance->parts, part);
        if (part.share > least_cause)
            psc_front_collect(&delay->waiting, imbalance->waiting);
        imbalance->excess_ns += own->direct_share * psc_delay_excess(delay);
        imbalance->gain_ns += fmin(own->direct_share * psc_delay_excess(delay),
                                   psc_delay_gain(causes->summary, delay));
    }
    g_array_sort(imbalance->parts, heavier_first);
}

/* It is as sure as the waits that it gathers, and has their course. */
static void inherit(const struct psc_causes *causes, const struct psc_origin *origin,
                    struct psc_finding *finding)
{
    struct psc_merged_finding together = {0};
    double confidence = 0;
    double weights = 0;

    for (guint i = 0; i < causes->waits->len; i++) {
        struct explained *wait = &g_array_index(causes->waits, struct explained, i);
        const struct psc_origin *own = find_origin(wait->origins, origin);
        if (!own || own->share < least_cause)
            continue;
        wait->gathered += own->share;
        wait->finding->refined |= wait->gathered > 0.5;
        weights += own->share * wait->finding->seconds;
        confidence += own->share * wait->finding->seconds * wait->finding->confidence;
        for (int bin = 0; bin < PSC_COURSE_BINS; bin++)
            together.course[bin] += own->share * wait->merged->course[bin];
        psc_finding_add_phase(&together, wait->merged->phase);
    }
    finding->confidence = (weights > 0 ? confidence / weights : 1) * origin->share /
                          (origin->share + origin->doubtful_share);
    psc_finding_date(finding, &together, causes->summary);
}

/* The origin's shares are nanoseconds of waiting here. */
static void add_imbalance(const struct psc_causes *causes, const struct psc_origin *origin,
                          struct psc_report *report, int job, double threshold)
{
    g_autoptr(psc_rankset) waiting = psc_rankset_create();
    g_autoptr(GArray) parts = g_array_new(false, false, sizeof(struct psc_part));
    struct imbalance imbalance = {waiting, parts, 0, 0};
    int ranks = MAX(1, psc_rankset_count(causes->summary->ranks[PSC_RANKS_SEEN]));
    double phase = causes->summary->totals[PSC_TOTAL_PHASE_NS] / ranks / PSC_BILLION;

    gather_delays(causes, origin, &imbalance);
    double seconds = origin->share / MAX(1, psc_rankset_count(waiting)) / PSC_BILLION;
    if (!psc_rankset_count(waiting) || !psc_rankset_count(origin->what.ranks) ||
        !psc_is_severe(seconds, phase, threshold))
        return;
    struct psc_finding *finding =
        psc_report_add_property(report, psc_property_find("LoadImbalance"), NULL, job);
    finding->place = origin->what.path.frames[0];
    finding->seconds = seconds;
    finding->severity = fmin(100, 100 * seconds / phase);
    imbalance.gain_ns =
        fmin(imbalance.gain_ns, psc_function_bound(causes->summary, &finding->place));
    finding->gain_seconds = imbalance.gain_ns / PSC_BILLION;
    finding->balanced_gain_seconds = fmin(imbalance.gain_ns, origin->share / ranks) / PSC_BILLION;
    psc_rankset_add_all(finding->ranks, waiting);
    g_array_append_vals(
        finding->clusters,
        &(struct psc_cluster){g_steal_pointer(&waiting), NAN, finding->severity, NAN, seconds}, 1);
    add_cause(finding, origin, 1, imbalance.excess_ns / PSC_BILLION);
    g_array_append_vals(finding->stack, &origin->what.path.frames[1],
                        (guint)origin->what.path.depth - 1);
    g_array_append_vals(finding->parts, parts->data, MIN(parts->len, PSC_MAX_PARTS));
    inherit(causes, origin, finding);
}

void psc_causes_add_imbalances(const struct psc_causes *causes, struct psc_report *report, int job,
                               double threshold)
{
    g_autoptr(GArray) functions = psc_origins_create();
    GHashTableIter iterator;
    gpointer key;
    gpointer value;

    g_hash_table_iter_init(&iterator, causes->origins);
    while (g_hash_table_iter_next(&iterator, &key, &value)) {
        const struct psc_delay *delay = key;
        const GArray *origins = value;
        for (guint i = 0; delay->cost && i < origins->len; i++) {
            const struct psc_origin *origin = &g_array_index(origins, struct psc_origin, i);
            if (psc_excess_is_stack(&origin->what))
                psc_origins_add(functions, origin, delay->sums[PSC_DELAY_WAITED]);
        }
    }
    psc_origins_sort(functions);
    for (guint i = 0; i < MIN(functions->len, 4 * MAX_CAUSES); i++)
        add_imbalance(causes, &g_array_index(functions, struct psc_origin, i), report, job,
                      threshold);
}

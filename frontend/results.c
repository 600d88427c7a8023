#include "frontend/results.h"

#include "frontend/causes.h"
#include "frontend/gains.h"
#include "frontend/phases.h"

#include <math.h>

/* Neighbouring buckets are one cluster if no gap parts them: a boundary fell among ranks that
 * behave alike. Both are in percent of the phase. */
static const double narrowest_gap = 1.5;
static const double widest_cluster = 10;

static double percent(double millionths)
{
    return millionths / PSC_MILLION * 100;
}

static void add_cluster(struct psc_finding *finding, const struct psc_merged_cluster *bucket)
{
    struct psc_cluster *last =
        finding->clusters->len
            ? &g_array_index(finding->clusters, struct psc_cluster, finding->clusters->len - 1)
            : NULL;

    if (!last || last->min_severity - percent(bucket->severity_max) > narrowest_gap ||
        last->max_severity - percent(bucket->severity_min) > widest_cluster) {
        struct psc_cluster fresh = {.ranks = psc_rankset_create(),
                                    .max_severity = percent(bucket->severity_max)};
        g_array_append_val(finding->clusters, fresh);
        last = &g_array_index(finding->clusters, struct psc_cluster, finding->clusters->len - 1);
    }
    psc_rankset_add_all(last->ranks, bucket->ranks);
    psc_rankset_add_all(finding->ranks, bucket->ranks);
    last->min_severity = percent(bucket->severity_min);
    last->severity += percent(bucket->severity_sum);
    last->seconds += bucket->ns / PSC_BILLION;
}

/* Returns the finding's nanoseconds, summed over its ranks. */
static double add_clusters(struct psc_finding *finding, const struct psc_merged_finding *merged)
{
    double ns = 0;
    double severity_sum = 0;

    for (int bucket = PSC_SEVERITY_BUCKETS; bucket-- > 0;) {
        const struct psc_merged_cluster *cluster = &merged->clusters[bucket];
        if (!cluster->ranks || psc_rankset_count(cluster->ranks) == 0)
            continue;
        add_cluster(finding, cluster);
        ns += cluster->ns;
        severity_sum += cluster->severity_sum;
    }
    for (guint i = 0; i < finding->clusters->len; i++) {
        struct psc_cluster *cluster = &g_array_index(finding->clusters, struct psc_cluster, i);
        cluster->severity /= psc_rankset_count(cluster->ranks);
        cluster->seconds /= psc_rankset_count(cluster->ranks);
    }
    finding->severity = percent(severity_sum) / psc_rankset_count(finding->ranks);
    finding->seconds = ns / PSC_BILLION / psc_rankset_count(finding->ranks);
    finding->confidence =
        fmin(1, merged->confidence_sum / PSC_MILLION / psc_rankset_count(finding->ranks));
    return ns;
}

/* A rank is named once, among those that it delayed someone as much as. */
static void add_causes(struct psc_finding *finding, const struct psc_merged_finding *merged,
                       double ns, const struct psc_rankset *innocent)
{
    g_autoptr(psc_rankset) named = psc_rankset_create();

    if (innocent)
        psc_rankset_add_all(named, innocent);
    for (int bucket = 0; bucket < PSC_CAUSE_BUCKETS; bucket++) {
        if (!merged->causes[bucket].ranks)
            continue;
        double share = fmin(1, merged->causes[bucket].ns / ns);
        g_autoptr(psc_rankset) unnamed = psc_rankset_create();
        psc_rankset_add_all(unnamed, merged->causes[bucket].ranks);
        psc_rankset_remove_all(unnamed, named);
        psc_rankset_add_all(named, unnamed);
        if (psc_rankset_count(unnamed) > 0) {
            struct psc_cause *cause = psc_finding_add_cause(finding);
            cause->share = share;
            psc_rankset_add_all(cause->ranks, unnamed);
            continue;
        }
        for (guint i = 0; i < finding->causes->len; i++) {
            struct psc_cause *earlier = &g_array_index(finding->causes, struct psc_cause, i);
            if (psc_rankset_overlaps(earlier->ranks, merged->causes[bucket].ranks)) {
                earlier->share = fmin(1, earlier->share + share);
                break;
            }
        }
    }
    psc_finding_sort_causes(finding);
}

static void add_figure(struct psc_finding *finding, const char *name, double value)
{
    g_array_append_vals(finding->evidence, &(struct psc_figure){name, value}, 1);
}

/* Each figure is the mean over the finding's ranks, as its seconds are. */
static void add_evidence(struct psc_finding *finding, const struct psc_merged_finding *merged)
{
    const double *sums = merged->evidence.value;

    for (int metric = 0; metric < PSC_METRIC_COUNT; metric++) {
        if (!(merged->key.property->evidence >> metric & 1) || metric == PSC_METRIC_MESSAGES)
            continue;
        if (metric != PSC_METRIC_MESSAGE_BYTES)
            add_figure(finding, psc_metric_name(metric),
                       sums[metric] / psc_evidence_units(metric, 1) /
                           psc_rankset_count(finding->ranks));
        else if (sums[PSC_METRIC_MESSAGES] > 0)
            add_figure(finding, "mean_message_bytes",
                       round(sums[metric] / sums[PSC_METRIC_MESSAGES]));
    }
}

static void add_parts(struct psc_finding *finding, const struct psc_merged_finding *merged,
                      double ns)
{
    g_autoptr(GArray) parts = psc_finding_sites(merged, ns);

    if (finding->extent == PSC_EXTENT_SITE)
        return;
    psc_paths_sort(parts);
    for (guint i = 0; i < MIN(parts->len, PSC_MAX_PARTS); i++) {
        const struct psc_path *path = &g_array_index(parts, struct psc_path, i);
        g_array_append_vals(finding->parts,
                            &(struct psc_part){path->frames[0], fmin(1, path->ns / ns), NULL}, 1);
    }
    if (finding->extent == PSC_EXTENT_FUNCTION && parts->len > 0) {
        finding->place.line = g_array_index(parts, struct psc_path, 0).frames[0].line;
        finding->place.offset = g_array_index(parts, struct psc_path, 0).frames[0].offset;
    }
}

static void add_stack(struct psc_finding *finding, GArray *stacks)
{
    double all = 0;

    psc_paths_sort(stacks);
    for (guint i = 0; i < stacks->len; i++)
        all += g_array_index(stacks, struct psc_path, i).ns;
    const struct psc_path *heaviest = (const void *)stacks->data;
    if (all <= 0 || heaviest->depth == 0)
        return;
    g_array_append_vals(finding->stack, heaviest->frames, (guint)heaviest->depth);
    finding->stack_share = heaviest->ns / all;
}

static bool has_ranks(const struct psc_merged_finding *merged)
{
    for (int bucket = 0; bucket < PSC_SEVERITY_BUCKETS; bucket++)
        if (merged->clusters[bucket].ranks && psc_rankset_count(merged->clusters[bucket].ranks) > 0)
            return true;
    return false;
}

/* Those stuck in the same call for all members of a communicator wait for the others, not for each
 * other. */
static struct psc_rankset *fellow_sufferers(const struct psc_summary *summary,
                                            const struct psc_merged_finding *stuck)
{
    struct psc_rankset *ranks = psc_rankset_create();
    GHashTableIter iterator;
    gpointer entry;

    g_hash_table_iter_init(&iterator, summary->findings);
    while (stuck->evidence.value[PSC_METRIC_STUCK_ON_ALL] > 0 &&
           g_hash_table_iter_next(&iterator, &entry, NULL)) {
        const struct psc_merged_finding *other = entry;
        if (other->key.property != stuck->key.property ||
            other->key.place.call != stuck->key.place.call)
            continue;
        for (int bucket = 0; bucket < PSC_SEVERITY_BUCKETS; bucket++)
            if (other->clusters[bucket].ranks)
                psc_rankset_add_all(ranks, other->clusters[bucket].ranks);
    }
    return ranks;
}

struct psc_finding *psc_report_add_property(struct psc_report *report,
                                            const struct psc_property *property, const char *call,
                                            int job)
{
    struct psc_finding *finding = psc_report_add_finding(report);
    struct psc_label label = psc_property_label(property, call);

    finding->key = property->key;
    finding->id = label.id;
    finding->name = label.name;
    finding->advice = label.advice;
    finding->job = job;
    return finding;
}

static struct psc_finding *add_finding(struct psc_report *report, const struct psc_summary *summary,
                                       const struct psc_merged_finding *merged, int job)
{
    const struct psc_property *property = merged->key.property;
    struct psc_finding *finding =
        psc_report_add_property(report, property, merged->key.place.call, job);
    g_autoptr(psc_rankset) innocent = property->is_state ? fellow_sufferers(summary, merged) : NULL;

    finding->refined = merged->key.refined;
    finding->extent = merged->key.extent;
    finding->place = merged->key.place;
    double ns = fmax(1, add_clusters(finding, merged));
    psc_rankset_add_all(finding->threads, merged->threads);
    add_causes(finding, merged, ns, innocent);
    if (psc_rankset_count(merged->late_threads) > 0) {
        struct psc_cause *cause = psc_finding_add_cause(finding);
        cause->share = 1;
        psc_rankset_add_all(cause->ranks, finding->ranks);
        psc_rankset_add_all(cause->threads, merged->late_threads);
        if (property->advice_if_all_late &&
            psc_rankset_count(merged->late_threads) >= (int)summary->threads)
            finding->advice = property->advice_if_all_late;
    }
    add_evidence(finding, merged);
    add_parts(finding, merged, ns);
    add_stack(finding, merged->stacks);
    return finding;
}

static int64_t whole(double sum)
{
    return sum > 0 ? (int64_t)fmin(sum, 0x1p62) : 0;
}

static void add_call(struct psc_report *report, const struct psc_merged_call *merged, int job)
{
    struct psc_call_total *call = psc_report_add_call(report);
    const double(*rows)[PSC_THREAD_COLUMNS] = (const void *)merged->threads->data;
    int threads = (int)(merged->threads->len / PSC_THREAD_COLUMNS);
    double sums[PSC_THREAD_COLUMNS] = {0};

    for (int thread = 0; thread < threads; thread++) {
        const double *row = rows[thread];
        for (int column = 0; column < PSC_THREAD_COLUMNS; column++)
            sums[column] += row[column];
        if (threads > 1 && row[PSC_THREAD_COUNT] > 0)
            g_array_append_vals(call->threads,
                                &(struct psc_thread_total){thread, whole(row[PSC_THREAD_COUNT]),
                                                           whole(row[PSC_THREAD_BYTES]),
                                                           row[PSC_THREAD_NS] / PSC_BILLION},
                                1);
    }
    for (guint i = 0; i < merged->sizes->len / 2; i++) {
        const double *pair = &g_array_index(merged->sizes, double, (size_t)2 * i);
        if (pair[0] > 0)
            g_array_append_vals(call->sizes,
                                &(struct psc_size_class){i ? whole(pow(10, i)) : 0, whole(pair[0]),
                                                         pair[1] / PSC_BILLION},
                                1);
    }
    call->place = merged->place;
    call->job = job;
    call->count = whole(sums[PSC_THREAD_COUNT]);
    call->bytes = whole(sums[PSC_THREAD_BYTES]);
    call->seconds = sums[PSC_THREAD_NS] / PSC_BILLION;
    call->unclassified_seconds = merged->unclassified_ns / PSC_BILLION;
    call->stack_samples = merged->stack_samples > 0 ? whole(merged->stack_samples) : -1;
    report->run.threads = MAX(report->run.threads, threads);
}

static bool explains(const struct psc_finding *hang, const struct psc_finding *other)
{
    if (psc_finding_is_hang(other) || !psc_place_equal(&hang->place, &other->place) ||
        !psc_rankset_overlaps(hang->ranks, other->ranks))
        return false;
    return 2 * hang->seconds * psc_rankset_count(hang->ranks) >=
           other->seconds * psc_rankset_count(other->ranks);
}

/* Time that is mostly that of being stuck is not a bottleneck as well. */
static void mark_what_hangs_explain(GPtrArray *findings, guint first)
{
    for (guint i = first; i < findings->len; i++) {
        if (!psc_finding_is_hang(findings->pdata[i]))
            continue;
        for (guint j = first; j < findings->len; j++) {
            struct psc_finding *other = findings->pdata[j];
            other->refined |= explains(findings->pdata[i], other);
        }
    }
}

/* While threads queue for a processor, any other time may be due to that. */
static void doubt_after_bad_launch(GPtrArray *findings, guint first)
{
    double queued = 0;

    for (guint i = first; i < findings->len; i++)
        if (psc_finding_is_launch_check(findings->pdata[i]))
            queued = fmax(queued, ((struct psc_finding *)findings->pdata[i])->severity / 100);
    for (guint i = first; i < findings->len; i++)
        if (!psc_finding_is_launch_check(findings->pdata[i]) &&
            !psc_finding_is_hang(findings->pdata[i]))
            ((struct psc_finding *)findings->pdata[i])->confidence *= fmax(0, 1 - queued);
}

void psc_report_add_results(struct psc_report *report, const struct psc_summary *summary, int job,
                            double threshold, bool hangs)
{
    struct psc_causes *causes = psc_causes_create(summary);
    guint first_finding = report->findings->len;
    GHashTableIter iterator;
    gpointer entry;

    g_hash_table_iter_init(&iterator, summary->findings);
    while (g_hash_table_iter_next(&iterator, &entry, NULL)) {
        const struct psc_merged_finding *merged = entry;
        if (!has_ranks(merged) || (merged->key.property->is_state && !hangs))
            continue;
        struct psc_finding *finding = add_finding(report, summary, merged, job);
        psc_finding_predict(finding, merged, summary, threshold);
        psc_finding_date(finding, merged, summary);
        psc_causes_explain(causes, finding, merged);
    }
    psc_causes_add_imbalances(causes, report, job, threshold);
    psc_causes_destroy(causes);
    mark_what_hangs_explain(report->findings, first_finding);
    doubt_after_bad_launch(report->findings, first_finding);
    g_hash_table_iter_init(&iterator, summary->calls);
    while (g_hash_table_iter_next(&iterator, &entry, NULL))
        add_call(report, entry, job);
    for (guint first = 0; first < summary->steps->len; first += PSC_STEP_LISTS) {
        struct psc_experiment *experiment = psc_report_add_experiment(report);
        GPtrArray **lists = (GPtrArray **)&summary->steps->pdata[first];
        experiment->job = job;
        experiment->number = (int)(first / PSC_STEP_LISTS) + 1;
        g_ptr_array_extend(experiment->candidates, lists[PSC_STEP_CANDIDATES], NULL, NULL);
        g_ptr_array_extend(experiment->requests, lists[PSC_STEP_REQUESTS], NULL, NULL);
        g_ptr_array_extend(experiment->proven, lists[PSC_STEP_PROVEN], NULL, NULL);
    }
}

#include "agents/tree/summary.h"

#include "agents/tree/delay.h"
#include "common/hash.h"

#include <math.h>

enum {
    MAX_STEPS = 64,
    MAX_STEP_TEXTS = 64,
    MAX_REMARKS = 8,
};

static guint hash_key(gconstpointer pointer)
{
    const struct psc_finding_key *key = pointer;

    return (guint)psc_hash((uintptr_t)key->property + psc_place_hash(&key->place),
                           (uint64_t)key->only_rank);
}

static gboolean keys_equal(gconstpointer left, gconstpointer right)
{
    const struct psc_finding_key *a = left;
    const struct psc_finding_key *b = right;

    return a->property == b->property && a->extent == b->extent && a->refined == b->refined &&
           a->only_rank == b->only_rank && psc_place_equal(&a->place, &b->place);
}

static void destroy_finding(gpointer pointer)
{
    struct psc_merged_finding *finding = pointer;

    for (int i = 0; i < PSC_SEVERITY_BUCKETS; i++)
        psc_rankset_destroy(finding->clusters[i].ranks);
    for (int i = 0; i < PSC_CAUSE_BUCKETS; i++)
        psc_rankset_destroy(finding->causes[i].ranks);
    g_array_unref(finding->parts);
    g_array_unref(finding->stacks);
    psc_rankset_destroy(finding->threads);
    psc_rankset_destroy(finding->late_threads);
    g_free(finding);
}

static void destroy_call(gpointer pointer)
{
    struct psc_merged_call *call = pointer;

    g_array_unref(call->threads);
    g_array_unref(call->sizes);
    g_free(call);
}

struct psc_summary *psc_summary_create(void)
{
    struct psc_summary *summary = g_new0(struct psc_summary, 1);

    for (int kind = 0; kind < PSC_RANKS_KINDS; kind++)
        summary->ranks[kind] = psc_rankset_create();
    summary->job_size = PSC_MAX_RANKS;
    summary->quiet_ns = INFINITY;
    summary->findings = g_hash_table_new_full(hash_key, keys_equal, destroy_finding, NULL);
    summary->calls = g_hash_table_new_full(psc_place_hash, psc_place_equal, destroy_call, NULL);
    summary->steps = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    summary->remarks = g_ptr_array_new();
    summary->delays = psc_delays_create();
    summary->busiest = g_array_new(false, false, sizeof(struct psc_busy_rank));
    summary->phases = g_array_new(false, false, sizeof(struct psc_merged_phase));
    return summary;
}

void psc_summary_destroy(struct psc_summary *summary)
{
    if (!summary)
        return;
    for (int kind = 0; kind < PSC_RANKS_KINDS; kind++)
        psc_rankset_destroy(summary->ranks[kind]);
    g_hash_table_unref(summary->findings);
    g_hash_table_unref(summary->calls);
    g_ptr_array_unref(summary->steps);
    g_ptr_array_unref(summary->remarks);
    g_hash_table_unref(summary->delays);
    g_array_unref(summary->busiest);
    g_array_unref(summary->phases);
    g_free(summary);
}

static bool has_room(struct psc_summary *summary, GHashTable *table, guint limit)
{
    bool full = g_hash_table_size(table) >= limit;

    summary->totals[PSC_TOTAL_LEFT_OUT] += full;
    return !full;
}

struct psc_merged_finding *psc_summary_finding(struct psc_summary *summary,
                                               const struct psc_finding_key *key)
{
    struct psc_merged_finding *finding = g_hash_table_lookup(summary->findings, key);

    if (finding || !has_room(summary, summary->findings, PSC_MAX_FINDINGS))
        return finding;
    finding = g_new0(struct psc_merged_finding, 1);
    finding->key = *key;
    finding->parts = g_array_new(false, false, sizeof(struct psc_path));
    finding->stacks = g_array_new(false, false, sizeof(struct psc_path));
    finding->threads = psc_rankset_create();
    finding->late_threads = psc_rankset_create();
    g_hash_table_add(summary->findings, finding);
    return finding;
}

struct psc_merged_call *psc_summary_call(struct psc_summary *summary, const struct psc_place *place)
{
    struct psc_merged_call *call = g_hash_table_lookup(summary->calls, place);

    if (call || !has_room(summary, summary->calls, PSC_MAX_CALL_SITES))
        return call;
    call = g_new0(struct psc_merged_call, 1);
    call->place = *place;
    call->threads = g_array_new(false, true, sizeof(double));
    call->sizes = g_array_new(false, true, sizeof(double));
    g_hash_table_add(summary->calls, call);
    return call;
}

static void add_text(GPtrArray *texts, const char *text, guint limit)
{
    guint position = 0;

    while (position < texts->len && strcmp(texts->pdata[position], text) < 0)
        position++;
    if (position == texts->len || texts->pdata[position] != text)
        g_ptr_array_insert(texts, (gint)position, (gpointer)text);
    g_ptr_array_set_size(texts, (gint)MIN(texts->len, limit));
}

void psc_summary_add_step_text(struct psc_summary *summary, size_t step, enum psc_step_list list,
                               const char *text)
{
    if (step >= MAX_STEPS || !text)
        return;
    while (summary->steps->len < (step + 1) * PSC_STEP_LISTS)
        g_ptr_array_add(summary->steps, g_ptr_array_new());
    add_text(summary->steps->pdata[step * PSC_STEP_LISTS + list], text, MAX_STEP_TEXTS);
}

void psc_summary_remark(struct psc_summary *summary, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (*text)
        add_text(summary->remarks, psc_intern(text), MAX_REMARKS);
}

const struct psc_merged_phase *psc_summary_phase(const struct psc_summary *summary,
                                                 enum psc_phase_kind kind, const char *name)
{
    for (guint i = 0; i < summary->phases->len; i++) {
        const struct psc_merged_phase *phase =
            &g_array_index(summary->phases, struct psc_merged_phase, i);
        if (phase->kind == kind && (!name || g_str_equal(phase->name, name)))
            return phase;
    }
    return NULL;
}

void psc_summary_add_phase(struct psc_summary *summary, const struct psc_merged_phase *phase)
{
    struct psc_merged_phase *known =
        (struct psc_merged_phase *)psc_summary_phase(summary, phase->kind, phase->name);

    if (!known && summary->phases->len < 2 * PSC_MAX_CONTEXTS)
        g_array_append_vals(summary->phases, phase, 1);
    for (int i = 0; known && i < PSC_PHASE_SUMS; i++)
        known->sums[i] += phase->sums[i];
    for (int i = 0; known && i < PSC_PHASE_MAXIMA; i++)
        known->maxima[i] = fmax(known->maxima[i], phase->maxima[i]);
}

void psc_finding_add_phase(struct psc_merged_finding *finding, const char *phase)
{
    finding->phase = !finding->has_phase || finding->phase == phase ? phase : NULL;
    finding->has_phase = true;
}

double psc_evidence_units(enum psc_metric metric, double value)
{
    return round(psc_metric_is_time(metric) ? value * PSC_BILLION : value);
}

/* Each bucket is a quarter wider than the one below it, up to 100%. */
int psc_severity_bucket(double severity)
{
    double below_top = floor(log(100 / severity) / log(1.25));

    return PSC_SEVERITY_BUCKETS - 1 - (int)fmin(fmax(below_top, 0), PSC_SEVERITY_BUCKETS - 1);
}

int psc_cause_bucket(double share)
{
    static const double lowest_share[PSC_CAUSE_BUCKETS] = {0.5, 0.25, 0.1, 0.02};

    for (int bucket = 0; bucket < PSC_CAUSE_BUCKETS; bucket++)
        if (share >= lowest_share[bucket])
            return bucket;
    return -1;
}

struct psc_rankset *psc_cluster_add(struct psc_merged_cluster *cluster,
                                    const struct psc_merged_cluster *part)
{
    if (!cluster->ranks) {
        cluster->ranks = psc_rankset_create();
        cluster->severity_min = INFINITY;
    }
    cluster->ns += part->ns;
    cluster->severity_sum += part->severity_sum;
    cluster->severity_min = fmin(cluster->severity_min, part->severity_min);
    cluster->severity_max = fmax(cluster->severity_max, part->severity_max);
    return cluster->ranks;
}

struct psc_rankset *psc_cause_add(struct psc_merged_cause *cause, double ns)
{
    if (!cause->ranks)
        cause->ranks = psc_rankset_create();
    cause->ns += ns;
    return cause->ranks;
}

static int compare_frames(const struct psc_path *a, const struct psc_path *b)
{
    int order = (a->depth > b->depth) - (a->depth < b->depth);

    for (size_t i = 0; !order && i < a->depth; i++)
        if (!psc_place_equal(&a->frames[i], &b->frames[i]))
            order = psc_place_compare(&a->frames[i], &b->frames[i]);
    return order;
}

bool psc_paths_equal(const struct psc_path *a, const struct psc_path *b)
{
    bool same = a->depth == b->depth;

    for (size_t i = 0; same && i < a->depth; i++)
        same = psc_place_equal(&a->frames[i], &b->frames[i]);
    return same;
}

void psc_paths_add_near(GArray *paths, const struct psc_path *path, guint *next)
{
    struct psc_path *lightest = (void *)paths->data;

    for (guint tried = 0; tried < paths->len; tried++) {
        guint index = *next < paths->len ? *next : 0;
        struct psc_path *known = &g_array_index(paths, struct psc_path, index);
        *next = index + 1;
        if (psc_paths_equal(known, path)) {
            known->ns += path->ns;
            return;
        }
        if (known->ns < lightest->ns)
            lightest = known;
    }
    if (paths->len < PSC_MAX_PATHS)
        g_array_append_vals(paths, path, 1);
    else if (lightest->ns < path->ns)
        *lightest = *path;
}

void psc_paths_add(GArray *paths, const struct psc_path *path)
{
    psc_paths_add_near(paths, path, &(guint){0});
}

static int heavier_first(gconstpointer left, gconstpointer right)
{
    const struct psc_path *a = left;
    const struct psc_path *b = right;

    return a->ns != b->ns ? (a->ns < b->ns) - (a->ns > b->ns) : compare_frames(a, b);
}

void psc_paths_sort(GArray *paths)
{
    g_array_sort(paths, heavier_first);
}

void psc_sums_add(GArray *sums, size_t first, const double *values, size_t count)
{
    if (sums->len < first + count)
        g_array_set_size(sums, (guint)(first + count));
    for (size_t i = 0; i < count; i++)
        g_array_index(sums, double, first + i) += values[i];
}

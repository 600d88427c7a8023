/* The order of a report's findings and calls. */
#include "properties/property.h"
#include "report/gathered.h"

#include <math.h>

static int ascending(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

/* What was not measured comes last. */
static int descending(double a, double b)
{
    if (isnan(a) || isnan(b))
        return ascending(!!isnan(a), !!isnan(b));
    return (a < b) - (a > b);
}

static int compare_calls(gconstpointer left, gconstpointer right)
{
    const struct psc_call_total *a = *(struct psc_call_total *const *)left;
    const struct psc_call_total *b = *(struct psc_call_total *const *)right;
    int order = descending(a->seconds, b->seconds);

    if (!order)
        order = ascending(a->job, b->job);
    return order ? order : psc_place_compare(&a->place, &b->place);
}

static int compare_identity(const struct psc_finding *a, const struct psc_finding *b)
{
    int order = ascending(a->job, b->job);

    if (!order)
        order = ascending(a->extent, b->extent);
    if (!order)
        order = psc_place_compare(&a->place, &b->place);
    if (!order)
        order = g_strcmp0(a->key, b->key);
    if (!order)
        order = g_strcmp0(a->name, b->name);
    if (!order)
        order = g_strcmp0(a->id, b->id);
    return order ? order : psc_rankset_compare(a->ranks, b->ranks);
}

static bool is_same(const char *a, const char *b)
{
    return g_strcmp0(a, b) == 0;
}

static bool encloses(const struct psc_finding *outer, const struct psc_finding *inner)
{
    const struct psc_place *a = &outer->place;
    const struct psc_place *b = &inner->place;

    if (outer->extent < inner->extent || (a->call && b->call && !is_same(a->call, b->call)))
        return false;
    if (outer->extent == PSC_EXTENT_RUN)
        return true;
    if (!is_same(a->function, b->function) || !is_same(a->module, b->module))
        return false;
    return outer->extent == PSC_EXTENT_FUNCTION ||
           (a->line == b->line && a->offset == b->offset && is_same(a->file, b->file));
}

/* A finding on its way into the final order. */
struct entry {
    struct psc_finding *finding;
    const struct psc_property *property, *parent;
    double worth;
    bool is_hang, is_launch_check;
    int first_rank, last_rank;
    guint site;     /* tells most call sites apart quickly; 0 for a wider or unknown place */
    guint position; /* by worth alone */
    guint behind;   /* the position of its last refinement, if that is later than its own */
};

/* What one percent of severity is worth, to set findings without seconds among the others. */
static double seconds_per_percent(const GPtrArray *findings)
{
    double most = 0;

    for (guint i = 0; i < findings->len; i++) {
        const struct psc_finding *finding = findings->pdata[i];
        if (finding->severity > 0)
            most = fmax(most, finding->seconds / finding->severity);
    }
    return most;
}

/* The gain, or else the seconds, which are estimated where they are unknown too. */
static double worth_of(const struct psc_finding *finding, double rate)
{
    if (!isnan(finding->gain_seconds))
        return finding->gain_seconds;
    return isnan(finding->seconds) ? finding->severity * rate : finding->seconds;
}

static GArray *list_entries(const GPtrArray *findings)
{
    GArray *entries = g_array_sized_new(FALSE, FALSE, sizeof(struct entry), findings->len);
    double rate = seconds_per_percent(findings);

    for (guint i = 0; i < findings->len; i++) {
        struct psc_finding *finding = findings->pdata[i];
        const struct psc_property *property = psc_property_find(finding->key);
        struct entry entry = {
            .finding = finding,
            .property = property,
            .parent = property ? psc_property_find(property->refines) : NULL,
            .worth = worth_of(finding, rate),
            .is_hang = psc_finding_is_hang(finding),
            .is_launch_check = psc_finding_is_launch_check(finding),
            .first_rank = psc_rankset_next(finding->ranks, -1),
            .last_rank = psc_rankset_last(finding->ranks),
            .site = finding->extent == PSC_EXTENT_SITE
                        ? finding->place.line + (guint)finding->place.offset
                        : 0,
        };
        g_array_append_val(entries, entry);
    }
    return entries;
}

static int by_worth(gconstpointer left, gconstpointer right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    int order = ascending(b->is_hang, a->is_hang);

    if (!order)
        order = ascending(a->finding->refined, b->finding->refined);
    if (!order)
        order = ascending(b->is_launch_check, a->is_launch_check);
    if (!order)
        order = descending(a->worth, b->worth);
    if (!order)
        order = descending(a->finding->severity, b->finding->severity);
    return order ? order : compare_identity(a->finding, b->finding);
}

static int by_first_rank(gconstpointer left, gconstpointer right)
{
    return ascending(((const struct entry *)left)->first_rank,
                     ((const struct entry *)right)->first_rank);
}

static int by_final_position(gconstpointer left, gconstpointer right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    int order = ascending(a->behind, b->behind);

    if (!order)
        order = ascending(a->behind != a->position, b->behind != b->position);
    return order ? order : ascending(a->position, b->position);
}

static void follow_if_refined_by(struct entry *parent, const struct entry *child)
{
    const struct psc_finding *outer = parent->finding;
    const struct psc_finding *inner = child->finding;

    if (child->parent && child->parent == parent->property && child->position > parent->behind &&
        inner->job == outer->job && inner->refined == outer->refined && encloses(outer, inner) &&
        psc_rankset_overlaps(inner->ranks, outer->ranks))
        parent->behind = child->position;
}

static void sort_findings(GPtrArray *findings)
{
    g_autoptr(GArray) list = list_entries(findings);
    struct entry *entries = (struct entry *)list->data;

    g_array_sort(list, by_worth);
    for (guint i = 0; i < list->len; i++)
        entries[i].position = entries[i].behind = i;
    /* A sweep over the ranks, since an unclustered report has findings for each of them. */
    g_array_sort(list, by_first_rank);
    for (guint i = 0; i < list->len; i++) {
        for (guint j = i + 1; j < list->len && entries[j].first_rank <= entries[i].last_rank; j++) {
            if (entries[i].site && entries[j].site && entries[i].site != entries[j].site)
                continue;
            follow_if_refined_by(&entries[i], &entries[j]);
            follow_if_refined_by(&entries[j], &entries[i]);
        }
    }
    g_array_sort(list, by_final_position);
    for (guint i = 0; i < list->len; i++)
        findings->pdata[i] = entries[i].finding;
}

/* Then the wait is about all that the imbalance gathers. */
static bool has_gain_of(const struct psc_finding *wait, const struct psc_finding *imbalance)
{
    return wait->job == imbalance->job &&
           fabs(wait->gain_seconds - imbalance->gain_seconds) <= imbalance->gain_seconds / 100 &&
           psc_rankset_overlaps(wait->ranks, imbalance->ranks);
}

/* Moves the waits that have this imbalance's gain, or for NULL all, to the end of the order. */
static void take_waits(GPtrArray *order, GPtrArray *waits, const struct psc_finding *imbalance)
{
    guint left = 0;

    for (guint i = 0; i < waits->len; i++) {
        if (!imbalance || has_gain_of(waits->pdata[i], imbalance))
            g_ptr_array_add(order, waits->pdata[i]);
        else
            waits->pdata[left++] = waits->pdata[i];
    }
    g_ptr_array_set_size(waits, (int)left);
}

/* Gathered waits still refine MpiTime, so they come before it. The rest keep their order. */
static void advance_gathered_waits(const struct psc_report *report)
{
    GPtrArray *findings = report->findings;
    g_autoptr(GHashTable) gathered = psc_report_gathered_waits(report);
    g_autoptr(GPtrArray) waits = g_ptr_array_new();
    g_autoptr(GPtrArray) order = g_ptr_array_new();

    for (guint i = 0; i < findings->len; i++)
        if (g_hash_table_contains(gathered, findings->pdata[i]))
            g_ptr_array_add(waits, findings->pdata[i]);
    for (guint i = 0; i < findings->len; i++) {
        struct psc_finding *finding = findings->pdata[i];
        if (finding->refined || psc_finding_is_mpi_time(finding))
            take_waits(order, waits, NULL);
        if (!g_hash_table_contains(gathered, finding))
            g_ptr_array_add(order, finding);
        if (psc_finding_is_imbalance(finding))
            take_waits(order, waits, finding);
    }
    for (guint i = 0; i < order->len; i++)
        findings->pdata[i] = order->pdata[i];
}

static int larger_share_first(gconstpointer left, gconstpointer right)
{
    const struct psc_cause *a = left;
    const struct psc_cause *b = right;

    return (a->share < b->share) - (a->share > b->share);
}

void psc_finding_sort_causes(struct psc_finding *finding)
{
    g_array_sort(finding->causes, larger_share_first);
}

void psc_report_sort(struct psc_report *report)
{
    g_ptr_array_sort(report->mpi_calls, compare_calls);
    sort_findings(report->findings);
    advance_gathered_waits(report);
}

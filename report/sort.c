/* The order of a report's findings and calls. */
#include "properties/property.h"
#include "report/report.h"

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

static int compare_findings(gconstpointer left, gconstpointer right)
{
    const struct psc_finding *a = *(struct psc_finding *const *)left;
    const struct psc_finding *b = *(struct psc_finding *const *)right;
    int order = ascending(a->refined, b->refined);

    if (!order)
        order = descending(a->seconds, b->seconds);
    if (!order)
        order = descending(a->severity, b->severity);
    return order ? order : compare_identity(a, b);
}

static bool is_same(const char *a, const char *b)
{
    return g_strcmp0(a, b) == 0;
}

static bool encloses(const struct psc_finding *outer, const struct psc_finding *inner)
{
    const struct psc_place *a = &outer->place;
    const struct psc_place *b = &inner->place;

    if (outer->extent < inner->extent || (a->call && !is_same(a->call, b->call)))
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
    guint position; /* by value alone */
    guint behind;   /* the position that it has to follow; at first its own */
    guint depth;    /* 0 unless it follows a refinement */
};

static bool refines(const struct entry *child, const struct entry *parent)
{
    const struct psc_finding *inner = child->finding;
    const struct psc_finding *outer = parent->finding;

    return child->parent == parent->property && inner->job == outer->job &&
           inner->refined == outer->refined && encloses(outer, inner) &&
           psc_rankset_overlaps(inner->ranks, outer->ranks);
}

static int compare_entries(gconstpointer left, gconstpointer right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    int order = ascending(a->behind, b->behind);

    if (!order)
        order = ascending(a->depth, b->depth);
    return order ? order : ascending(a->position, b->position);
}

static GArray *list_entries(const GPtrArray *findings)
{
    GArray *entries = g_array_sized_new(FALSE, FALSE, sizeof(struct entry), findings->len);

    for (guint i = 0; i < findings->len; i++) {
        struct entry entry = {.finding = findings->pdata[i], .position = i, .behind = i};
        entry.property = psc_property_find(entry.finding->key);
        entry.parent = entry.property ? psc_property_find(entry.property->refines) : NULL;
        g_array_append_val(entries, entry);
    }
    return entries;
}

static void put_parents_behind(GPtrArray *findings)
{
    g_autoptr(GArray) list = list_entries(findings);
    struct entry *entries = (struct entry *)list->data;

    for (guint i = 0; i < list->len; i++)
        for (guint j = i + 1; entries[i].property && j < list->len; j++)
            if (refines(&entries[j], &entries[i])) {
                entries[i].behind = j;
                entries[i].depth = 1;
            }
    g_array_sort(list, compare_entries);
    for (guint i = 0; i < list->len; i++)
        findings->pdata[i] = entries[i].finding;
}

void psc_report_sort(struct psc_report *report)
{
    g_ptr_array_sort(report->mpi_calls, compare_calls);
    g_ptr_array_sort(report->findings, compare_findings);
    put_parents_behind(report->findings);
}

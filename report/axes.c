#include "report/axes.h"

#include "report/gathered.h"

#include <math.h>

static void destroy_axis(gpointer axis)
{
    g_array_unref(((struct psc_axis *)axis)->levels);
    g_free(axis);
}

/* The line of a function's finding is that of its heaviest site, which differs between ranks. */
static struct psc_place place_of(const struct psc_finding *finding)
{
    struct psc_place place = finding->place;

    if (finding->extent != PSC_EXTENT_SITE)
        place.line = place.offset = 0;
    return place;
}

static guint hash_subject(gconstpointer finding)
{
    struct psc_place place = place_of(finding);
    const char *name = ((const struct psc_finding *)finding)->name;

    return psc_place_hash(&place) + g_str_hash(name ? name : "");
}

static gboolean same_subject(gconstpointer left, gconstpointer right)
{
    const struct psc_finding *a = left;
    const struct psc_finding *b = right;
    struct psc_place places[] = {place_of(a), place_of(b)};

    return a->extent == b->extent && psc_place_equal(&places[0], &places[1]) &&
           g_strcmp0(a->key, b->key) == 0 && g_strcmp0(a->name, b->name) == 0;
}

static void add_level(struct psc_axis *axis, const struct psc_rankset *ranks, double severity)
{
    if (!isfinite(severity))
        return;
    g_array_append_vals(axis->levels, &(struct psc_level){ranks, severity}, 1);
    axis->lowest = fmin(axis->lowest, severity);
    axis->highest = fmax(axis->highest, severity);
    axis->covered = MIN(axis->covered + psc_rankset_count(ranks), PSC_MAX_RANKS);
}

static void add_levels(struct psc_axis *axis, const struct psc_finding *finding)
{
    for (guint i = 0; i < finding->clusters->len; i++) {
        const struct psc_cluster *cluster =
            &g_array_index(finding->clusters, struct psc_cluster, i);
        add_level(axis, cluster->ranks, cluster->severity);
    }
    if (!finding->clusters->len)
        add_level(axis, finding->ranks, finding->severity);
}

GPtrArray *psc_axes_create(const struct psc_report *report, int job)
{
    GPtrArray *axes = g_ptr_array_new_with_free_func(destroy_axis);
    g_autoptr(GHashTable) by_subject = g_hash_table_new(hash_subject, same_subject);
    g_autoptr(GHashTable) gathered = psc_report_gathered_waits(report);

    for (guint i = 0; i < report->findings->len; i++) {
        struct psc_finding *finding = report->findings->pdata[i];
        if (finding->job != job || g_hash_table_contains(gathered, finding))
            continue;
        struct psc_axis *axis = g_hash_table_lookup(by_subject, finding);
        if (!axis) {
            axis = g_new(struct psc_axis, 1);
            *axis = (struct psc_axis){finding, g_array_new(false, false, sizeof(struct psc_level)),
                                      INFINITY, -INFINITY, 0};
            g_hash_table_insert(by_subject, finding, axis);
            g_ptr_array_add(axes, axis);
        }
        add_levels(axis, finding);
    }
    return axes;
}

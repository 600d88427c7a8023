#include "strategies/search.h"

#include "proto/segment.h"
#include "strategies/journal.h"

/* Of a place that holds only as a whole, sites with less than this share get no request. */
static const double negligible_share = 0.01;

struct psc_search {
    double threshold;
    GHashTable *previous, *current; /* the entries of the last experiment, and of this one */
    struct psc_journal journal;
    GPtrArray *in_function, *in_run; /* sites at which the property does not hold alone */
};

/* One property, tried on one rank. */
struct trial {
    struct psc_search *search;
    const struct psc_observation *observation;
    const struct psc_property *property;
    psc_result_handler *handler;
    void *context;
};

struct psc_search *psc_search_create(double threshold)
{
    struct psc_search *search = g_new0(struct psc_search, 1);

    search->threshold = threshold;
    search->previous = psc_entries_create();
    search->current = psc_entries_create();
    search->in_function = g_ptr_array_new();
    search->in_run = g_ptr_array_new();
    psc_journal_init(&search->journal);
    return search;
}

void psc_search_destroy(struct psc_search *search)
{
    if (!search)
        return;
    g_hash_table_unref(search->previous);
    g_hash_table_unref(search->current);
    g_ptr_array_unref(search->in_function);
    g_ptr_array_unref(search->in_run);
    psc_journal_clear(&search->journal);
    g_free(search);
}

static void note(const struct trial *trial, enum psc_entry_kind kind, enum psc_extent extent,
                 const struct psc_place *place)
{
    psc_entries_add(trial->search->current,
                    &(struct psc_entry){kind, trial->property, extent, place, 0});
}

static bool was_proven(const struct psc_search *search, const struct psc_property *property,
                       enum psc_extent extent, const struct psc_place *place)
{
    return g_hash_table_contains(search->previous,
                                 &(struct psc_entry){PSC_PROVEN, property, extent, place, 0});
}

static bool is_severe(const struct trial *trial, double seconds)
{
    return psc_is_severe(seconds, trial->observation->phase_seconds, trial->search->threshold);
}

static double cost_of(const struct trial *trial, struct psc_site *const *sites, size_t count)
{
    double seconds = 0;

    for (size_t i = 0; i < count; i++)
        seconds += sites[i]->metrics.value[trial->property->cost];
    return seconds;
}

static bool prove(const struct trial *trial, enum psc_extent extent, const struct psc_place *place,
                  struct psc_site *const *sites, size_t count)
{
    bool holds = is_severe(trial, cost_of(trial, sites, count));

    if (holds)
        note(trial, PSC_PROVEN, extent, place);
    return holds;
}

static void request(const struct trial *trial, struct psc_site *site, unsigned what)
{
    if (!(site->requests & what))
        psc_entries_add(trial->search->current,
                        &(struct psc_entry){PSC_REQUESTED, trial->property, PSC_EXTENT_SITE,
                                            site->place, what});
    site->requests |= what;
}

static bool refinement_needs_sizes(const struct psc_property *property)
{
    for (const struct psc_property *later = property; later->key; later++)
        if (later->needs_sizes && g_strcmp0(later->refines, property->key) == 0)
            return true;
    return false;
}

static void request_details(const struct trial *trial, const struct psc_result *result)
{
    bool sizes = refinement_needs_sizes(trial->property);

    if (result->extent == PSC_EXTENT_SITE && !psc_is_openmp_cost(trial->property->cost))
        request(trial, result->sites[0], PSC_REQUEST_STACKS);
    for (size_t i = 0; i < result->site_count; i++) {
        if (cost_of(trial, &result->sites[i], 1) < negligible_share * result->verdict.seconds)
            continue;
        if (sizes && result->sites[i]->metrics.value[PSC_METRIC_MESSAGES] > 0)
            request(trial, result->sites[i], PSC_REQUEST_SIZES);
        if (trial->property->needs_samples)
            request(trial, result->sites[i], PSC_REQUEST_SAMPLES);
    }
}

/* Hands over a result if the property holds for these sites together. `narrowest` says that the
 * places inside have been tried. */
static bool conclude(const struct trial *trial, struct psc_result result, bool narrowest)
{
    double explained = 0;

    if (!is_severe(trial, cost_of(trial, result.sites, result.site_count)))
        return false;
    result.property = trial->property;
    result.phase_seconds = trial->observation->phase_seconds;
    for (size_t i = 0; i < result.site_count; i++) {
        struct psc_site *site = result.sites[i];
        psc_metrics_add(&result.metrics, &site->metrics);
        if (trial->property->refines)
            site->explained += cost_of(trial, &site, 1);
        else
            explained += site->explained;
    }
    result.verdict =
        psc_property_evaluate(trial->property, &result.metrics, trial->observation->phase_seconds,
                              trial->search->threshold);
    double rest = result.verdict.seconds - explained;
    result.refined = explained > 0 && (explained >= rest || !is_severe(trial, rest));
    if (narrowest)
        request_details(trial, &result);
    trial->handler(&result, trial->context);
    return true;
}

static struct psc_result result_over(GPtrArray *sites, enum psc_extent extent,
                                     const struct psc_place *place)
{
    return (struct psc_result){.extent = extent,
                               .place = place,
                               .sites = (struct psc_site **)sites->pdata,
                               .site_count = sites->len};
}

static void try_function(const struct trial *trial, struct psc_site *const *sites, size_t count,
                         bool is_candidate)
{
    struct psc_search *search = trial->search;
    const struct psc_place *function = sites[0]->function;
    bool holds = is_candidate && prove(trial, PSC_EXTENT_FUNCTION, function, sites, count);
    bool descend = holds && was_proven(search, trial->property, PSC_EXTENT_FUNCTION, function);

    if (descend)
        note(trial, PSC_TRIED, PSC_EXTENT_SITE, function);
    g_ptr_array_set_size(search->in_function, 0);
    for (size_t i = 0; i < count; i++) {
        if (descend && prove(trial, PSC_EXTENT_SITE, sites[i]->place, &sites[i], 1))
            conclude(trial,
                     (struct psc_result){.extent = PSC_EXTENT_SITE,
                                         .place = sites[i]->place,
                                         .sites = &sites[i],
                                         .site_count = 1},
                     true);
        else if (cost_of(trial, &sites[i], 1) > 0)
            g_ptr_array_add(search->in_function, sites[i]);
    }
    if (!holds ||
        !conclude(trial, result_over(search->in_function, PSC_EXTENT_FUNCTION, function), descend))
        g_ptr_array_extend(search->in_run, search->in_function, NULL, NULL);
}

static void try_property(const struct trial *trial)
{
    struct psc_search *search = trial->search;
    struct psc_site *const *sites = trial->observation->sites;
    size_t count = trial->observation->count;
    const struct psc_property *parent = psc_property_find(trial->property->refines);

    if (trial->property->is_derived ||
        (parent && !was_proven(search, parent, PSC_EXTENT_RUN, NULL)))
        return;
    note(trial, PSC_TRIED, PSC_EXTENT_RUN, NULL);
    if (!prove(trial, PSC_EXTENT_RUN, NULL, sites, count))
        return;
    bool descend = was_proven(search, trial->property, PSC_EXTENT_RUN, NULL);
    if (descend)
        note(trial, PSC_TRIED, PSC_EXTENT_FUNCTION, NULL);
    g_ptr_array_set_size(search->in_run, 0);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && sites[end]->function == sites[first]->function)
            end++;
        try_function(trial, sites + first, end - first, descend);
    }
    conclude(trial, result_over(search->in_run, PSC_EXTENT_RUN, NULL), descend);
}

void psc_search_evaluate(struct psc_search *search, const struct psc_observation *observation,
                         psc_result_handler *handler, void *context)
{
    for (size_t i = 0; i < observation->count; i++) {
        observation->sites[i]->requests = 0;
        observation->sites[i]->explained = 0;
    }
    for (int family = 0; family < PSC_PROPERTY_FAMILIES; family++) {
        const struct psc_property *property = psc_properties[family];
        while (!observation->lacks[family] && property->key)
            property++;
        /* Backward, as refinements must have had their say before their parents. */
        while (property != psc_properties[family])
            try_property(&(struct trial){search, observation, --property, handler, context});
    }
}

bool psc_search_conclude(struct psc_search *search, bool still_running)
{
    bool opens_more = false;
    GHashTableIter iterator;
    gpointer key;

    g_hash_table_iter_init(&iterator, search->current);
    while (g_hash_table_iter_next(&iterator, &key, NULL)) {
        const struct psc_entry *entry = key;
        opens_more |= entry->kind == PSC_PROVEN && entry->extent != PSC_EXTENT_SITE &&
                      !g_hash_table_contains(search->previous, entry);
    }
    psc_journal_write(&search->journal, search->current, still_running);
    g_hash_table_unref(search->previous);
    search->previous = search->current;
    search->current = psc_entries_create();
    return opens_more;
}

const GArray *psc_search_steps(const struct psc_search *search)
{
    return search->journal.steps;
}

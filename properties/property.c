#include "properties/tables.h"

#include <math.h>
#include <string.h>

/* In a shorter phase one unlucky time slice would be a finding, so it is judged as this long. */
static const double shortest_phase_seconds = 0.4;

const struct psc_property *const psc_properties[PSC_PROPERTY_FAMILIES] = {
    psc_mpi_properties, psc_openmp_properties, psc_run_properties};

static const struct psc_property *find(bool (*fits)(const struct psc_property *, const char *),
                                       const char *text)
{
    for (int family = 0; text && family < PSC_PROPERTY_FAMILIES; family++)
        for (const struct psc_property *each = psc_properties[family]; each->key; each++)
            if (fits(each, text))
                return each;
    return NULL;
}

static bool has_key(const struct psc_property *property, const char *key)
{
    return strcmp(property->key, key) == 0;
}

const struct psc_property *psc_property_find(const char *key)
{
    return find(has_key, key);
}

static bool has_cost(const struct psc_property *property, const char *metric)
{
    return psc_metric_name(property->cost) == metric;
}

const struct psc_property *psc_property_costing(enum psc_metric cost)
{
    return find(has_cost, psc_metric_name(cost));
}

static bool is_named(const struct psc_property *property, const char *name)
{
    for (const struct psc_label *label = property->labels;; label++) {
        /* Periscope appends the call to some names: "... time in MPI_RECV". */
        if (strncmp(name, label->name, strlen(label->name)) == 0)
            return true;
        if (!label->call)
            return false;
    }
}

const struct psc_property *psc_property_named(const char *name)
{
    return find(is_named, name);
}

struct psc_label psc_property_label(const struct psc_property *property, const char *call)
{
    const struct psc_label *label = property->labels;

    while (label->call && !(call && strcasestr(call, label->call)))
        label++;
    struct psc_label chosen = *label;
    while (label->call)
        label++;
    if (!chosen.advice)
        chosen.advice = label->advice;
    return chosen;
}

bool psc_is_severe(double seconds, double phase_seconds, double threshold)
{
    return 100 * seconds > threshold * fmax(phase_seconds, shortest_phase_seconds);
}

struct psc_verdict psc_property_evaluate(const struct psc_property *property,
                                         const struct psc_metrics *metrics, double phase_seconds,
                                         double threshold)
{
    double seconds = metrics->value[property->cost];
    double doubt = 0;

    if (!psc_is_severe(seconds, phase_seconds, threshold))
        return (struct psc_verdict){.seconds = seconds};
    for (int metric = 0; metric < PSC_METRIC_COUNT; metric++)
        if (property->doubt >> metric & 1)
            doubt += metrics->value[metric];
    return (struct psc_verdict){
        .holds = true,
        .seconds = seconds,
        /* Threads that sit in different calls at once can add up to more than the phase. */
        .severity = fmin(100, 100 * seconds / phase_seconds),
        .confidence = seconds / (seconds + doubt),
    };
}

#include "agents/leaf/findings.h"

#include "agents/leaf/course.h"
#include "agents/leaf/tally.h"

#include <math.h>

/* A rank's lighter sites are not listed as parts of a wider place, unless none is heavier. */
static const double lightest_part = 0.005;
static const double notable_thread = 0.2;

/* What confidence is multiplied by where part of the picture is missing. */
static const double without_a_line = 0.9;
static const double without_the_end = 0.9;

static const struct psc_profile *profile_of(const struct psc_result *result, size_t index)
{
    return (const struct psc_profile *)result->sites[index];
}

/* A wider place has a call only if all its sites make the same one. */
static struct psc_place place_of(const struct psc_result *result)
{
    struct psc_place place = result->place ? *result->place : (struct psc_place){0};

    place.call = result->site_count ? result->sites[0]->place->call : NULL;
    for (size_t i = 1; i < result->site_count; i++)
        if (result->sites[i]->place->call != place.call)
            place.call = NULL;
    return place;
}

static void add_causes(struct psc_merged_finding *finding, const struct psc_result *result)
{
    g_autoptr(GArray) blames = NULL;
    double all = 0;

    for (size_t site = 0; site < result->site_count; site++) {
        const GArray *own = profile_of(result, site)->blames;
        for (guint i = 0; own && i < own->len; i++) {
            struct psc_blame blame = g_array_index(own, struct psc_blame, i);
            if (blame.metric != result->property->cost)
                continue;
            if (!blames)
                blames = g_array_sized_new(false, false, sizeof blame, own->len);
            psc_blames_add(blames, blame);
            all += blame.seconds;
        }
    }
    for (guint i = 0; blames && i < blames->len; i++) {
        const struct psc_blame *blame = &g_array_index(blames, struct psc_blame, i);
        double share = blame->seconds / fmax(all, result->verdict.seconds);
        int bucket = psc_cause_bucket(share);
        if (blame->rank >= 0 && bucket >= 0)
            psc_rankset_add(psc_cause_add(&finding->causes[bucket],
                                          round(share * result->verdict.seconds * PSC_BILLION)),
                            blame->rank);
    }
}

static void add_parts(struct psc_merged_finding *finding, const struct psc_result *result)
{
    enum psc_metric cost = result->property->cost;
    struct psc_path part = {.depth = 1};
    double heaviest = 0;
    guint next = 0;

    for (size_t i = 0; i < result->site_count; i++)
        heaviest = MAX(heaviest, result->sites[i]->metrics.value[cost]);
    double least = MIN(heaviest, lightest_part * result->verdict.seconds);
    for (size_t i = 0; i < result->site_count; i++) {
        if (result->sites[i]->metrics.value[cost] < least)
            continue;
        part.frames[0] = *result->sites[i]->place;
        part.ns = round(result->sites[i]->metrics.value[cost] * PSC_BILLION);
        psc_paths_add_near(finding->parts, &part, &next);
    }
}

static void add_stacks(struct psc_merged_finding *finding, const GArray *stacks)
{
    for (guint i = 0; stacks && i < stacks->len; i++) {
        struct psc_path path = g_array_index(stacks, struct psc_path, i);
        path.ns = round(path.ns);
        psc_paths_add(finding->stacks, &path);
    }
}

static void add_course(const struct psc_ledger *ledger, struct psc_merged_finding *finding,
                       const struct psc_result *result)
{
    const char *phase = NULL;
    double seconds = 0;

    for (size_t i = 0; i < result->site_count; i++) {
        const struct psc_profile *profile = profile_of(result, i);
        double cost = profile->site.metrics.value[result->property->cost];
        psc_course_add(profile, result->property->cost, ledger->life, finding->course);
        /* A majority vote. */
        seconds += profile->phase == phase ? cost : -cost;
        if (seconds < 0)
            phase = profile->phase;
        seconds = fabs(seconds);
    }
    psc_finding_add_phase(finding, seconds > 0.8 * result->verdict.seconds ? phase : NULL);
}

struct psc_merged_finding *psc_ledger_add(const struct psc_ledger *ledger,
                                          const struct psc_result *result)
{
    bool apart = !ledger->cluster && ledger->rank < PSC_MAX_RANKS_APART && result->site_count > 0;
    struct psc_finding_key key = {result->property, result->extent, place_of(result),
                                  result->refined, apart ? ledger->rank : -1};
    struct psc_merged_finding *finding = psc_summary_finding(ledger->summary, &key);
    double severity = round(result->verdict.severity / 100 * PSC_MILLION);
    struct psc_merged_cluster alone = {NULL, round(result->verdict.seconds * PSC_BILLION), severity,
                                       severity, severity};
    double confidence = result->verdict.confidence * (ledger->cut_short ? without_the_end : 1) *
                        (result->place && !result->place->file ? without_a_line : 1);

    if (!finding)
        return NULL;
    psc_rankset_add(
        psc_cluster_add(&finding->clusters[psc_severity_bucket(result->verdict.severity)], &alone),
        ledger->rank);
    finding->confidence_sum += round(confidence * PSC_MILLION);
    for (int metric = 0; metric < PSC_METRIC_COUNT; metric++)
        if (result->metrics.value[metric] != 0)
            finding->evidence.value[metric] +=
                psc_evidence_units(metric, result->metrics.value[metric]);
    add_causes(finding, result);
    add_course(ledger, finding, result);
    if (result->extent == PSC_EXTENT_SITE)
        add_stacks(finding, profile_of(result, 0)->stacks);
    else
        add_parts(finding, result);
    return finding;
}

double psc_threads_pick(const GArray *seconds, struct psc_rankset *threads)
{
    const double *values = (const void *)seconds->data;
    double most = 0;
    double sum = 0;
    int count = 0;

    for (guint i = 0; i < seconds->len; i++)
        most = fmax(most, values[i]);
    for (guint i = 0; most > 0 && i < seconds->len; i++) {
        if (values[i] < notable_thread * most)
            continue;
        if (threads)
            psc_rankset_add(threads, (int)i);
        sum += values[i];
        count++;
    }
    return sum / MAX(1, count);
}

/* Different threads may wait at different sites, so the sites' means do not add up. */
static void add_for_threads(const struct psc_ledger *ledger, struct psc_result result)
{
    g_autoptr(GArray) lost = g_array_new(false, true, sizeof(double));
    g_autoptr(psc_rankset) threads = psc_rankset_create();

    for (size_t i = 0; i < result.site_count; i++) {
        const GArray *own = profile_of(&result, i)->lost;
        psc_sums_add(lost, 0, (const void *)own->data, own->len);
    }
    result.metrics.value[result.property->cost] = psc_threads_pick(lost, threads);
    result.verdict = psc_property_evaluate(result.property, &result.metrics, result.phase_seconds,
                                           ledger->threshold);
    struct psc_merged_finding *finding =
        result.verdict.holds ? psc_ledger_add(ledger, &result) : NULL;
    if (!finding)
        return;
    psc_rankset_add_all(finding->threads, threads);
    for (size_t i = 0; i < result.site_count; i++)
        psc_rankset_add_all(finding->late_threads, profile_of(&result, i)->late_threads);
}

static void on_result(const struct psc_result *result, void *context)
{
    if (psc_is_openmp_cost(result->property->cost))
        add_for_threads(context, *result);
    else
        psc_ledger_add(context, result);
}

void psc_ledger_evaluate(const struct psc_ledger *ledger, struct psc_search *search,
                         const struct psc_observation *observation)
{
    double mpi_seconds = 0;

    psc_search_evaluate(search, observation, on_result, (void *)ledger);
    for (size_t i = 0; i < observation->count; i++)
        mpi_seconds += observation->sites[i]->metrics.value[PSC_METRIC_MPI_TIME];
    psc_rankset_add(ledger->summary->ranks[PSC_RANKS_SEEN], ledger->rank);
    ledger->summary->totals[PSC_TOTAL_PHASE_NS] += round(observation->phase_seconds * PSC_BILLION);
    ledger->summary->totals[PSC_TOTAL_LIFE_NS] += round(ledger->life * PSC_BILLION);
    ledger->summary->totals[PSC_TOTAL_MPI_NS] +=
        round(fmin(mpi_seconds, observation->phase_seconds) * PSC_BILLION);
}

void psc_summary_add_steps(struct psc_summary *summary, const struct psc_search *search)
{
    const GArray *steps = psc_search_steps(search);

    for (guint number = 0; number < steps->len; number++) {
        const struct psc_step *step = &g_array_index(steps, struct psc_step, number);
        const GPtrArray *lists[PSC_STEP_LISTS] = {step->candidates, step->requests, step->proven};
        for (int list = 0; list < PSC_STEP_LISTS; list++)
            for (guint i = 0; i < lists[list]->len; i++)
                psc_summary_add_step_text(summary, number, list, lists[list]->pdata[i]);
    }
}

#include "bench/scale_verify.h"

#include "bench/scale_model.h"
#include "common/error.h"
#include "report/phrase.h"
#include "report/xml.h"

/* Between the wait of the starved ranks and that of all others, in percent. */
static const double starved_severity = 45;

static bool counts_all(const struct psc_report *report, int ranks, GError **error)
{
    if (!report->run.complete || report->run.ranks != ranks ||
        report->mpi_calls->len != PSC_MODEL_SITES)
        return psc_fail(error, "the report is partial");
    for (guint i = 0; i < report->mpi_calls->len; i++)
        if (((const struct psc_call_total *)report->mpi_calls->pdata[i])->count !=
            (int64_t)ranks * PSC_MODEL_CALLS)
            return psc_fail(error, "the report has a wrong count of calls");
    return true;
}

static void add_starved(struct psc_rankset *ranks, const struct psc_finding *finding)
{
    for (guint i = 0; i < finding->clusters->len; i++) {
        const struct psc_cluster *cluster =
            &g_array_index(finding->clusters, struct psc_cluster, i);
        if (cluster->severity > starved_severity)
            psc_rankset_add_all(ranks, cluster->ranks);
    }
}

static void add_late(struct psc_rankset *ranks, const struct psc_finding *finding)
{
    for (guint i = 0; i < finding->causes->len; i++)
        psc_rankset_add_all(ranks, g_array_index(finding->causes, struct psc_cause, i).ranks);
}

static bool names(const struct psc_report *report, const char *key,
                  void (*add)(struct psc_rankset *, const struct psc_finding *),
                  int (*outlier)(int, int), GError **error)
{
    g_autoptr(psc_rankset) named = psc_rankset_create();
    g_autoptr(psc_rankset) planted = psc_rankset_create();

    for (int i = 0; i < PSC_MODEL_OUTLIERS; i++)
        psc_rankset_add(planted, outlier(report->run.ranks, i));
    for (guint i = 0; i < report->findings->len; i++) {
        const struct psc_finding *finding = report->findings->pdata[i];
        if (g_strcmp0(finding->key, key) == 0 && finding->extent == PSC_EXTENT_SITE)
            add(named, finding);
    }
    return psc_rankset_compare(named, planted) == 0 ||
           psc_fail(error, "the outliers of %s are %s, but the report names %s", key,
                    psc_phrase_ranks(planted).text, psc_phrase_ranks(named).text);
}

bool psc_scale_verify(const char *path, int ranks, GError **error)
{
    g_autoptr(psc_report) report = psc_report_load(path, error);

    return report && counts_all(report, ranks, error) &&
           names(report, "LateSender", add_starved, psc_model_starved_rank, error) &&
           names(report, "WaitAtNxN", add_late, psc_model_slow_rank, error);
}

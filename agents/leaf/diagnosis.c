#include "agents/leaf/diagnosis.h"

#include "agents/events.h"
#include "agents/leaf/findings.h"
#include "agents/leaf/hang.h"
#include "agents/leaf/phases.h"
#include "agents/leaf/placement.h"
#include "agents/leaf/totals.h"

#include <math.h>

/* Experiments follow each other quickly while the search descends. Otherwise they last a part of
 * the run so far, and always so long that evaluating them takes a small part of a processor. */
enum {
    RUN_PARTS = 8,
    PROCESSOR_PARTS = 200,
};
static const int64_t shortest_experiment = 20 * PSC_MS;
static const int64_t longest_experiment = PSC_SECOND;
/* Ranks that outlive a killed one by less than this are being ended too, and are not stuck. */
static const int64_t longest_teardown = 6 * PSC_SECOND;

struct psc_diagnosis {
    const struct psc_inquest *inquest;
    const GPtrArray *ranks;
    int job_size;
    Psc__Settings settings;
    struct psc_search *search;
    struct psc_summary *summary; /* of the last experiment, but for the calls */
    int64_t started, due, last_cost;
    int64_t executions; /* of the phase, when the last experiment ended */
    bool hangs;
};

struct psc_diagnosis *psc_diagnosis_create(const struct psc_inquest *inquest, int job_size,
                                           const Psc__Settings *settings)
{
    struct psc_diagnosis *diagnosis = g_new(struct psc_diagnosis, 1);
    int64_t now = psc_now_ns();

    *diagnosis = (struct psc_diagnosis){.inquest = inquest,
                                        .ranks = inquest->ranks,
                                        .job_size = job_size,
                                        .settings = *settings,
                                        .search = psc_search_create(settings->threshold),
                                        .started = now,
                                        .due = now + shortest_experiment};
    diagnosis->settings.phase = (char *)psc_intern(settings->phase);
    return diagnosis;
}

void psc_diagnosis_destroy(struct psc_diagnosis *diagnosis)
{
    if (!diagnosis)
        return;
    psc_search_destroy(diagnosis->search);
    psc_summary_destroy(diagnosis->summary);
    g_free(diagnosis);
}

int64_t psc_diagnosis_due(const struct psc_diagnosis *diagnosis)
{
    return diagnosis->due;
}

static struct psc_ledger ledger_of(const struct psc_diagnosis *diagnosis,
                                   const struct psc_rank *rank)
{
    return (struct psc_ledger){diagnosis->summary,
                               rank->number,
                               diagnosis->settings.cluster,
                               rank->ended && !rank->finalized,
                               diagnosis->settings.threshold,
                               psc_rank_life(rank)};
}

/* Returns whether the next round has more to try. */
static bool evaluate(struct psc_diagnosis *diagnosis, const struct psc_observation *observations,
                     bool is_over)
{
    bool running = false;

    psc_summary_destroy(diagnosis->summary);
    diagnosis->summary = psc_summary_create();
    for (guint i = 0; i < diagnosis->ranks->len; i++) {
        struct psc_rank *rank = diagnosis->ranks->pdata[i];
        struct psc_ledger ledger = ledger_of(diagnosis, rank);
        psc_ledger_evaluate(&ledger, diagnosis->search, &observations[i]);
        psc_rank_request(rank);
        running |= !rank->ended;
    }
    return is_over && psc_search_conclude(diagnosis->search, running);
}

static bool add_hangs(struct psc_diagnosis *diagnosis)
{
    struct psc_summary *summary = diagnosis->summary;
    double limit = diagnosis->settings.hang_seconds;
    int64_t now = psc_now_ns();

    for (guint i = 0; i < diagnosis->ranks->len; i++) {
        const struct psc_rank *rank = diagnosis->ranks->pdata[i];
        int64_t until = rank->finalized ? now : MAX(rank->now, now - longest_teardown);
        summary->quiet_ns = fmin(summary->quiet_ns, (double)(until - rank->last_completion));
    }
    if (summary->quiet_ns < limit * PSC_BILLION)
        return false;
    for (guint i = 0; i < diagnosis->ranks->len; i++) {
        const struct psc_rank *rank = diagnosis->ranks->pdata[i];
        struct psc_ledger ledger = ledger_of(diagnosis, rank);
        psc_ledger_add_hangs(&ledger, rank, diagnosis->job_size, limit);
    }
    return true;
}

static struct psc_observation observe(struct psc_rank *rank, const Psc__Settings *settings)
{
    psc_rank_locate(rank);
    psc_phases_choose(rank, settings);
    struct psc_observation observation = psc_rank_observe(rank);
    psc_phases_label(rank);
    psc_threads_look(rank);
    observation.lacks[PSC_MPI_PROPERTIES] |= !settings->searches_mpi;
    return observation;
}

bool psc_diagnosis_experiment(struct psc_diagnosis *diagnosis, bool last)
{
    g_autofree struct psc_observation *observations =
        g_new(struct psc_observation, diagnosis->ranks->len);
    guint steps = psc_search_steps(diagnosis->search)->len;
    bool hung = diagnosis->hangs;
    int64_t began = psc_now_ns();
    int64_t executions = 0;
    bool is_delayed = false;
    bool descending;

    for (guint i = 0; i < diagnosis->ranks->len; i++) {
        struct psc_rank *rank = diagnosis->ranks->pdata[i];
        observations[i] = observe(rank, &diagnosis->settings);
        executions = MAX(executions, rank->scope.executions);
        is_delayed |= diagnosis->settings.delay && !rank->scope.is_confined;
    }
    /* A program without phases has no executions to wait for. */
    bool is_over = last || !executions || executions < diagnosis->executions ||
                   executions >= diagnosis->executions + diagnosis->settings.iterations;
    if (is_over)
        diagnosis->executions = executions;
    do
        descending = evaluate(diagnosis, observations, is_over);
    while (descending && last);
    diagnosis->hangs = add_hangs(diagnosis);

    int64_t now = psc_now_ns();
    int64_t length = descending || is_delayed
                         ? 0
                         : MIN((now - diagnosis->started) / RUN_PARTS, longest_experiment);
    /* One slow experiment has read debug information, or was preempted: two in a row count. */
    int64_t cost = MIN(now - began, diagnosis->last_cost);
    diagnosis->last_cost = now - began;
    diagnosis->due =
        now + MAX(MAX(length, shortest_experiment), cost * (descending ? 1 : PROCESSOR_PARTS));
    return diagnosis->hangs != hung ||
           (diagnosis->settings.explain && psc_search_steps(diagnosis->search)->len != steps);
}

bool psc_diagnosis_has_news(const struct psc_diagnosis *diagnosis)
{
    return diagnosis->summary;
}

struct psc_summary *psc_diagnosis_take_summary(struct psc_diagnosis *diagnosis)
{
    struct psc_summary *summary = g_steal_pointer(&diagnosis->summary);

    for (guint i = 0; i < diagnosis->ranks->len; i++) {
        struct psc_ledger ledger = ledger_of(diagnosis, diagnosis->ranks->pdata[i]);
        ledger.summary = summary;
        psc_summary_add_rank(summary, diagnosis->ranks->pdata[i]);
        psc_phases_summarise(diagnosis->ranks->pdata[i], summary);
        psc_ledger_check_placement(&ledger, diagnosis->ranks->pdata[i], diagnosis->ranks,
                                   diagnosis->settings.threshold);
    }
    psc_inquest_summarise(diagnosis->inquest, diagnosis->settings.searches_mpi, summary);
    psc_summary_add_steps(summary, diagnosis->search);
    return summary;
}

#include "frontend/job.h"

#include "agents/events.h"
#include "frontend/alarm.h"
#include "frontend/directory.h"
#include "frontend/explain.h"
#include "frontend/gaps.h"
#include "frontend/phases.h"
#include "frontend/registry.h"
#include "frontend/results.h"

/* When all known ranks have ended but some are missing, their leaves get this long to turn up. */
static const int64_t time_for_stragglers = PSC_SECOND;

struct psc_job {
    int number;
    uint32_t size;
    const Psc__Settings *settings;
    struct psc_registry *registry;
    struct psc_directory *directory;
    struct psc_branch *branch;
    struct event *stragglers;
    bool closed, hang_announced;
    GHashTable *explained; /* the texts that were printed */
};

static void advance(struct psc_job *job, bool patient)
{
    Psc__Status status = psc_branch_status(job->branch);
    Psc__Stage order = psc_branch_ordered(job->branch);
    Psc__Stage awaited = MAX(order, PSC__STAGE__DRAINED);
    /* With every link down, nothing says that the job has ended. */
    bool cut_off = status.ranks == 0 && !job->closed;

    if (order == PSC__STAGE__GONE || cut_off || status.stage < awaited) {
        event_del(job->stragglers);
    } else if (status.ranks < job->size && patient && awaited == PSC__STAGE__DRAINED) {
        psc_timer_ensure(job->stragglers, time_for_stragglers);
    } else {
        psc_branch_order(job->branch, awaited + 1);
        advance(job, true);
    }
}

static void stop_waiting(struct psc_job *job)
{
    advance(job, false);
}
PSC_CALLBACK(on_stragglers, stop_waiting)

static void on_changed(bool new_summary, void *context)
{
    struct psc_job *job = context;

    advance(job, true);
    if (new_summary && !job->closed)
        psc_alarm_update(&job->hang_announced, job->branch, job->settings->hang_seconds);
    if (new_summary && job->settings->explain) {
        g_autoptr(psc_summary) summary = psc_branch_summary(job->branch);
        psc_explain(summary, job->number, job->explained);
    }
}

static void on_upward(const Psc__Frame *frame, void *context)
{
    struct psc_job *job = context;

    if (frame->content_case == PSC__FRAME__CONTENT_CLAIM)
        psc_directory_add(job->directory, frame->claim);
    else
        psc_directory_answer(job->directory, frame->locate, job->branch);
}

static bool on_shift(struct psc_time_shift *shift, void *context)
{
    (void)context;
    *shift = (struct psc_time_shift){0};
    return true;
}

struct psc_job *psc_job_create(const struct psc_agent *root, Psc__Settings *settings,
                               const Psc__Call *first, uint32_t max_fan, int number)
{
    static const struct psc_branch_handlers handlers = {on_changed, on_upward, on_shift};
    struct psc_job *job = g_new(struct psc_job, 1);

    *job = (struct psc_job){
        .number = number,
        .size = first->job_size,
        .settings = settings,
        .registry = psc_registry_create(root, settings, first, max_fan),
        .directory = psc_directory_create(first->job_size),
        .branch = psc_branch_create(root->base, true, (int)first->job_size, &handlers, job),
        .stragglers = evtimer_new(root->base, on_stragglers, job),
        .explained = g_hash_table_new(NULL, NULL)};
    return job;
}

void psc_job_destroy(struct psc_job *job)
{
    if (!job)
        return;
    psc_registry_destroy(job->registry);
    psc_directory_destroy(job->directory);
    psc_branch_destroy(job->branch);
    event_free(job->stragglers);
    g_hash_table_unref(job->explained);
    g_free(job);
}

bool psc_job_greet(struct psc_job *job, struct psc_channel *channel, const Psc__Frame *frame)
{
    return frame->content_case == PSC__FRAME__CONTENT_CALL
               ? psc_registry_answer(job->registry, channel, frame->call)
               : psc_branch_attach(job->branch, channel, frame->attach);
}

void psc_job_close(struct psc_job *job)
{
    if (job->closed)
        return;
    job->closed = true;
    psc_branch_order(job->branch, PSC__STAGE__DRAINED);
    advance(job, true);
}

bool psc_job_is_full_and_ended(const struct psc_job *job)
{
    return psc_branch_ordered(job->branch) == PSC__STAGE__GONE &&
           psc_branch_status(job->branch).ranks >= job->size;
}

bool psc_job_is_over(const struct psc_job *job)
{
    return psc_branch_ordered(job->branch) == PSC__STAGE__GONE &&
           !psc_branch_has_live_children(job->branch);
}

static char *describe_wanted_phase(const Psc__Settings *settings)
{
    if (settings->phase)
        return g_strdup_printf("phase '%s'%s", settings->phase,
                               settings->delay ? " beyond --delay" : "");
    return settings->delay ? g_strdup("phase or loop beyond --delay") : NULL;
}

void psc_job_fill_report(const struct psc_job *job, struct psc_report *report, double *mpi_ns,
                         double *phase_ns)
{
    g_autoptr(psc_summary) summary = psc_branch_summary(job->branch);
    const struct psc_plan *plan = psc_registry_plan(job->registry);
    struct psc_run *run = &report->run;

    if (summary->totals[PSC_TOTAL_SUPERSEDED] > 0)
        return;
    for (guint i = 0; i < summary->remarks->len; i++)
        psc_report_note(report, "%s", (const char *)summary->remarks->pdata[i]);
    if (summary->totals[PSC_TOTAL_UNSEEN] > 0)
        return;
    g_autofree char *wanted = describe_wanted_phase(job->settings);
    psc_report_add_phases(report, summary, run->jobs, (int)job->size > run->ranks, wanted);
    psc_report_add_results(report, summary, run->jobs++, job->settings->threshold,
                           summary->quiet_ns >= job->settings->hang_seconds * PSC_BILLION);
    psc_report_add_gaps(report, summary, (int)job->size, job->closed || psc_job_is_over(job));
    if (!job->settings->cluster && job->size > PSC_MAX_RANKS_APART)
        psc_report_note(report, "--dontcluster keeps ranks 0-%d apart; higher ones were merged.",
                        PSC_MAX_RANKS_APART - 1);
    if (summary->totals[PSC_TOTAL_WITHOUT_MPI] == 0) {
        *mpi_ns += summary->totals[PSC_TOTAL_MPI_NS];
        *phase_ns += summary->totals[PSC_TOTAL_PHASE_NS];
    }
    run->threads = MAX(run->threads, MAX(1, (int)summary->threads));
    if ((int)job->size <= run->ranks)
        return;
    run->ranks = (int)job->size;
    run->hosts = (int)psc_registry_hosts(job->registry);
    run->leaf_agents = (int)psc_plan_leaves(plan);
    run->high_level_agents = (int)(psc_plan_agents(plan) - psc_plan_leaves(plan));
    run->tree_levels = (int)psc_plan_levels(plan);
}

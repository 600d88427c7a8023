#include "frontend/root.h"

#include "agents/events.h"
#include "agents/net/listener.h"
#include "agents/tree/door.h"
#include "agents/tree/uplink.h"
#include "common/error.h"
#include "frontend/gaps.h"
#include "frontend/job.h"
#include "proto/join.h"
#include "proto/local.h"

#include <errno.h>

enum {
    MAX_PROBLEMS = 8
};

/* Long enough to give up on a silent agent, and for its children to find another parent. */
static const int64_t longest_finish = 2 * PSC_SILENCE + 5 * PSC_SECOND;
/* Agents that called while we were stopped get this long to say who they are. */
static const int64_t time_for_callers = PSC_SECOND;

struct psc_root {
    const struct psc_root_settings *options;
    Psc__Settings settings;
    struct psc_contact *contact;
    struct psc_agent agent;
    struct psc_listener *listener;
    struct psc_door *door;
    GPtrArray *jobs;
    GHashTable *jobs_by_key;
    GPtrArray *problems; /* interned */
};

static void on_problem(const char *problem, void *context)
{
    struct psc_root *root = context;
    const char *text = psc_intern(problem);

    if (text && root->problems->len < MAX_PROBLEMS && !g_ptr_array_find(root->problems, text, NULL))
        g_ptr_array_add(root->problems, (gpointer)text);
}

static struct psc_job *job_of_call(struct psc_root *root, const Psc__Call *call)
{
    struct psc_job *job = g_hash_table_lookup(root->jobs_by_key, &call->job);

    if (call->version != PSC_PROTOCOL_VERSION || call->problem) {
        on_problem(call->problem ? call->problem : "its host has another version of psc", root);
        return NULL;
    }
    if (job || call->agent || call->job_size == 0 || call->job_size > PSC_MAX_RANKS)
        return job;
    job = psc_job_create(&root->agent, &root->settings, call, (uint32_t)root->options->max_fan,
                         (int)root->jobs->len);
    g_ptr_array_add(root->jobs, job);
    g_hash_table_insert(root->jobs_by_key, g_memdup2(&call->job, sizeof call->job), job);
    return job;
}

/* A launcher may give a later job the same name. */
static struct psc_job *job_of_caller(struct psc_root *root, const Psc__Call *call)
{
    const struct psc_job *known = g_hash_table_lookup(root->jobs_by_key, &call->job);

    if (known && !call->agent && psc_job_is_full_and_ended(known))
        g_hash_table_remove(root->jobs_by_key, &call->job);
    return job_of_call(root, call);
}

static bool on_greeting(struct psc_channel *channel, const Psc__Frame *frame, void *context)
{
    struct psc_root *root = context;
    struct psc_job *job = NULL;

    if (frame->content_case == PSC__FRAME__CONTENT_CALL)
        job = job_of_caller(root, frame->call);
    else if (frame->content_case == PSC__FRAME__CONTENT_ATTACH)
        job = g_hash_table_lookup(root->jobs_by_key, &frame->attach->job);
    return job && psc_job_greet(job, channel, frame);
}

static bool open_sockets(struct psc_root *root, GError **error)
{
    struct psc_contact *contact = root->contact;

    root->listener = psc_listener_create(root->agent.base, contact, contact->root->name,
                                         on_greeting, root, error);
    if (!root->listener)
        return false;
    psc_endpoint_destroy(contact->root);
    contact->root = psc_endpoint_copy(psc_listener_endpoint(root->listener));

    int door = psc_local_listen(contact->door, SOCK_SEQPACKET);
    if (door < 0)
        return psc_fail(error, "cannot open a socket for the ranks: %s", g_strerror(errno));
    root->door = psc_door_create(root->agent.base, door, root->agent.brood, contact->max_cluster,
                                 on_problem, root);
    return true;
}

struct psc_root *psc_root_create(struct event_base *base, const struct psc_root_settings *settings,
                                 GError **error)
{
    struct psc_root *root = g_new0(struct psc_root, 1);

    root->options = settings;
    psc__settings__init(&root->settings);
    root->settings.threshold = settings->threshold;
    root->settings.cluster = settings->cluster;
    root->settings.explain = settings->explain;
    root->settings.hang_seconds = settings->hang_seconds;
    root->settings.searches_mpi = settings->searches_mpi;
    root->settings.phase = (char *)settings->phase;
    root->settings.delay = (uint32_t)settings->wishes.delay;
    root->settings.iterations = (uint32_t)settings->iterations;
    root->contact =
        psc_contact_create(settings->wishes, settings->max_cluster, settings->other_hosts);
    root->agent = (struct psc_agent){base, root->contact,
                                     psc_brood_create(base, settings->agent_path, root->contact)};
    root->jobs = g_ptr_array_new_with_free_func((GDestroyNotify)psc_job_destroy);
    root->jobs_by_key = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    root->problems = g_ptr_array_new();
    if (open_sockets(root, error))
        return root;
    psc_root_destroy(root);
    return NULL;
}

void psc_root_destroy(struct psc_root *root)
{
    if (!root)
        return;
    psc_listener_destroy(root->listener);
    psc_door_destroy(root->door);
    psc_brood_kill(root->agent.brood);
    g_ptr_array_unref(root->jobs);
    g_hash_table_unref(root->jobs_by_key);
    g_ptr_array_unref(root->problems);
    psc_brood_destroy(root->agent.brood);
    psc_contact_destroy(root->contact);
    g_free(root);
}

char **psc_root_environment(const struct psc_root *root, char **environment)
{
    return psc_contact_export(root->contact, environment);
}

static bool close_jobs(struct psc_root *root)
{
    bool over = !psc_door_is_busy(root->door);

    for (guint i = 0; i < root->jobs->len; i++) {
        psc_job_close(root->jobs->pdata[i]);
        over &= psc_job_is_over(root->jobs->pdata[i]);
    }
    return over;
}

/* A job whose leaves all died before they called did run, and its ranks were lost. */
static void add_unheard_jobs(struct psc_root *root)
{
    const GArray *jobs = psc_door_jobs(root->door);
    Psc__Call call = psc_call_create(root->contact->root);

    for (guint i = 0; i < jobs->len; i++) {
        call.job = g_array_index(jobs, struct psc_door_job, i).key;
        call.job_size = g_array_index(jobs, struct psc_door_job, i).size;
        psc_job_close(job_of_call(root, &call));
    }
}

static bool has_heard_callers(struct psc_root *root)
{
    return !psc_listener_is_expecting(root->listener);
}

static void run_until(struct psc_root *root, bool (*done)(struct psc_root *), int64_t patience)
{
    struct event *deadline = evtimer_new(root->agent.base, psc_do_nothing, NULL);

    psc_timer_set(deadline, patience);
    while (!done(root) && event_pending(deadline, EV_TIMEOUT, NULL))
        event_base_loop(root->agent.base, EVLOOP_ONCE);
    event_free(deadline);
}

void psc_root_finish(struct psc_root *root)
{
    run_until(root, has_heard_callers, time_for_callers);
    run_until(root, close_jobs, longest_finish);
    add_unheard_jobs(root);
}

void psc_root_fill_report(const struct psc_root *root, struct psc_report *report)
{
    double mpi_ns = 0;
    double phase_ns = 0;

    report->run.complete = true;
    report->run.ranks = 0;
    report->run.jobs = 0;
    for (guint i = 0; i < root->jobs->len; i++)
        psc_job_fill_report(root->jobs->pdata[i], report, &mpi_ns, &phase_ns);
    if (phase_ns > 0)
        report->run.mpi_percent = 100 * mpi_ns / phase_ns;
    for (guint i = 0; i < root->problems->len; i++)
        psc_report_note(report, "A process was not measured: %s.",
                        (const char *)root->problems->pdata[i]);
    psc_report_sort(report);
    psc_report_note_missing_lines(report);
}

/* scale_leaves RANKS LEAVES: starts one process per leaf, for bench/scale. Each makes up its ranks'
 * metrics, and does the rest with the code of a real leaf. It closes its standard output once its
 * search has come to rest and has been reported, and its ranks then run until the root ends them.
 */
#include "agents/events.h"
#include "agents/leaf/findings.h"
#include "agents/net/listener.h"
#include "agents/tree/arena.h"
#include "agents/tree/reporter.h"
#include "bench/scale_model.h"

#include <math.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>

/* One for each processor. Real leaves have hosts of their own; a thousand that computed at once
 * here would miss their heartbeats, and starve the relays. */
static sem_t *turns;

struct leaf {
    struct psc_agent agent;
    int first_rank, end_rank;
    struct psc_model *model;
    struct psc_listener *listener;
    struct psc_uplink *uplink;
    struct psc_reporter reporter;
    struct psc_search *search;   /* NULL until attached */
    struct psc_summary *summary; /* of the last experiment, until it is sent */
    struct event *round;
    Psc__Stage order, stage;
    bool descending, announced;
};

static void experiment(struct leaf *leaf)
{
    struct psc_ledger ledger = {.summary = psc_summary_create(),
                                .cluster = psc_uplink_settings(leaf->uplink)->cluster};

    for (ledger.rank = leaf->first_rank; ledger.rank < leaf->end_rank; ledger.rank++) {
        struct psc_observation observation = psc_model_observe(leaf->model, ledger.rank);
        psc_ledger_evaluate(&ledger, leaf->search, &observation);
    }
    psc_summary_destroy(leaf->summary);
    leaf->summary = ledger.summary;
    leaf->descending = psc_search_conclude(leaf->search, leaf->order == PSC__STAGE__RUNNING);
}

static void add_calls(struct psc_summary *summary, struct psc_observation observation)
{
    for (size_t i = 0; i < observation.count; i++) {
        const double *values = observation.sites[i]->metrics.value;
        double columns[PSC_THREAD_COLUMNS] = {values[PSC_METRIC_CALLS], values[PSC_METRIC_BYTES],
                                              round(values[PSC_METRIC_MPI_TIME] * PSC_BILLION)};
        psc_sums_add(psc_summary_call(summary, observation.sites[i]->place)->threads, 0, columns,
                     PSC_THREAD_COLUMNS);
    }
}

static struct psc_summary *summarise(void *context)
{
    struct leaf *leaf = context;
    struct psc_summary *summary = g_steal_pointer(&leaf->summary);
    bool final = leaf->stage == PSC__STAGE__FINAL;

    for (int rank = leaf->first_rank; rank < leaf->end_rank; rank++)
        add_calls(summary, psc_model_observe(leaf->model, rank));
    psc_rankset_add_all(summary->ranks[final ? PSC_RANKS_FINAL : PSC_RANKS_UNFINALIZED],
                        summary->ranks[PSC_RANKS_SEEN]);
    psc_summary_add_steps(summary, leaf->search);
    summary->quiet_ns = 0;
    return summary;
}

static void report(struct leaf *leaf)
{
    Psc__Status status = PSC__STATUS__INIT;

    status.stage = leaf->stage = MIN(leaf->order, PSC__STAGE__FINAL);
    status.ranks = leaf->end_rank - leaf->first_rank;
    bool sent = psc_reporter_tell(&leaf->reporter, leaf->uplink, status, !leaf->descending,
                                  leaf->summary ? summarise : NULL, leaf);
    if (sent && !leaf->descending && !leaf->announced)
        leaf->announced = close(STDOUT_FILENO) == 0;
}

/* Gives up in time for the next heartbeat. */
static bool take_turn(void)
{
    struct timespec deadline;

    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec++;
    return sem_clockwait(turns, CLOCK_MONOTONIC, &deadline) == 0;
}

static void do_round(struct leaf *leaf)
{
    bool last = leaf->order >= PSC__STAGE__FINAL && leaf->stage < PSC__STAGE__FINAL;
    bool computes = leaf->descending || last;

    if (leaf->order == PSC__STAGE__GONE && !last)
        event_base_loopbreak(leaf->agent.base);
    if (computes && !take_turn()) {
        psc_timer_set(leaf->round, 0);
        return;
    }
    if (computes)
        experiment(leaf);
    report(leaf);
    if (computes)
        sem_post(turns);
    psc_timer_set(leaf->round, leaf->descending ? 0 : PSC_SECOND);
}
PSC_CALLBACK(on_round, do_round)

static void claim_ranks(struct leaf *leaf)
{
    g_autoptr(GPtrArray) arena = psc_arena_create();
    g_autoptr(psc_rankset) ranks = psc_rankset_create();
    Psc__Claim claim = PSC__CLAIM__INIT;

    psc_rankset_add_range(ranks, (struct psc_range){leaf->first_rank, leaf->end_rank - 1, 1});
    claim.endpoint = psc_listener_endpoint(leaf->listener);
    claim.ranks = psc_arena_ranks(arena, ranks);
    psc_uplink_send(leaf->uplink, PSC_FRAME(CLAIM, claim, &claim));
}

static void on_attached(void *context)
{
    struct leaf *leaf = context;

    if (!leaf->search)
        leaf->search = psc_search_create(psc_uplink_settings(leaf->uplink)->threshold);
    leaf->reporter = (struct psc_reporter){0};
    leaf->descending = true;
    claim_ranks(leaf);
    psc_timer_set(leaf->round, 0);
}

static void on_parent_frame(const Psc__Frame *frame, void *context)
{
    struct leaf *leaf = context;

    if (frame->content_case != PSC__FRAME__CONTENT_ORDER)
        return;
    leaf->order = MAX(leaf->order, frame->order->stage);
    if (leaf->search)
        psc_timer_set(leaf->round, 0);
}

static void on_ended(void *context)
{
    event_base_loopbreak(((struct leaf *)context)->agent.base);
}

static bool turn_away(struct psc_channel *channel, const Psc__Frame *frame, void *context)
{
    (void)channel, (void)frame, (void)context;
    return false;
}

static void follow_root(struct leaf *leaf, int ranks, int leaves)
{
    static const struct psc_uplink_handlers handlers = {on_attached, on_parent_frame, on_ended};
    Psc__Call call = psc_call_create(psc_listener_endpoint(leaf->listener));

    call.job = 1;
    call.job_size = ranks;
    call.expected_leaves = leaves;
    leaf->model = psc_model_create(ranks);
    leaf->round = evtimer_new(leaf->agent.base, on_round, leaf);
    leaf->uplink = psc_uplink_create(&leaf->agent, &call, &handlers, leaf);
    event_base_dispatch(leaf->agent.base);
    psc_uplink_destroy(leaf->uplink);
    event_free(leaf->round);
    psc_summary_destroy(leaf->summary);
    psc_search_destroy(leaf->search);
    psc_model_destroy(leaf->model);
}

static bool run_leaf(int number, int ranks, int leaves)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(psc_contact) contact = psc_contact_from_environment(&error);
    struct leaf leaf = {.agent = {.base = event_base_new(), .contact = contact},
                        .first_rank = (int)((int64_t)ranks * number / leaves),
                        .end_rank = (int)((int64_t)ranks * (number + 1) / leaves)};

    if (contact)
        leaf.listener =
            psc_listener_create(leaf.agent.base, contact, NULL, turn_away, NULL, &error);
    if (leaf.listener)
        follow_root(&leaf, ranks, leaves);
    else
        fprintf(stderr, "scale_leaves: %s\n", error->message);
    psc_listener_destroy(leaf.listener);
    event_base_free(leaf.agent.base);
    return leaf.stage == PSC__STAGE__FINAL;
}

int main(int argc, char **argv)
{
    guint64 ranks = 0;
    guint64 leaves = 0;
    int status = 0;

    if (argc != 3 ||
        !g_ascii_string_to_unsigned(argv[1], 10, PSC_MODEL_FEWEST_RANKS, PSC_MAX_RANKS, &ranks,
                                    NULL) ||
        !g_ascii_string_to_unsigned(argv[2], 10, 1, ranks, &leaves, NULL)) {
        fputs("scale_leaves: only bench/scale starts this program\n", stderr);
        return 2;
    }
    turns = mmap(NULL, sizeof *turns, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (turns == MAP_FAILED || sem_init(turns, true, g_get_num_processors()) < 0) {
        perror("scale_leaves: cannot share a semaphore");
        return 1;
    }
    signal(SIGPIPE, SIG_IGN);
    for (int number = 0; number < (int)leaves; number++) {
        pid_t pid = fork();
        if (pid == 0)
            return !run_leaf(number, (int)ranks, (int)leaves);
        if (pid < 0) {
            perror("scale_leaves: cannot start a leaf");
            return 1;
        }
    }
    close(STDOUT_FILENO);
    for (int each = 0; wait(&each) > 0;)
        status |= each;
    return status != 0;
}

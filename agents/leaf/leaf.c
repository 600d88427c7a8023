/* A leaf agent: reads its ranks' segments, matches their waits, and runs the search on them. */
#include "agents/agent.h"
#include "agents/events.h"
#include "agents/leaf/diagnosis.h"
#include "agents/leaf/intake.h"
#include "agents/leaf/segment.h"
#include "agents/net/listener.h"
#include "agents/tree/arena.h"
#include "agents/tree/reporter.h"

/* The rings are read often enough to stay a quarter full at most, within these bounds. */
static const int64_t shortest_round = 2 * PSC_MS;
static const int64_t longest_round = 50 * PSC_MS;
/* After the ranks have ended: how long marks may take to be delivered, and the root to answer. */
static const int64_t delivery_patience = 700 * PSC_MS;
static const int64_t longest_linger = 60 * PSC_SECOND;

struct leaf {
    const struct psc_agent *agent;
    struct event *door, *round;
    struct psc_listener *listener;
    GArray *farewells; /* descriptors on which ranks wait to exit */
    GPtrArray *ranks;
    struct psc_tick_scale scale;
    struct psc_places *places;
    struct psc_traces *traces;
    struct psc_marks *marks;
    struct psc_intake intake;
    struct psc_inquest inquest;
    struct psc_uplink *uplink;       /* NULL until the first rank has come */
    struct psc_diagnosis *diagnosis; /* NULL until the root has answered */
    struct psc_reporter reporter;
    guint claimed; /* ranks that the root has been told of */
    Psc__Stage order, stage;
    int64_t last_round, ended, settled;
    int64_t sampler_patience;
};

static void hurry(void *context)
{
    const struct leaf *leaf = context;

    psc_timer_set(leaf->round, 0);
}

static void on_delivered(void *context)
{
    const struct leaf *leaf = context;

    if (leaf->ended)
        hurry(context);
}

static void on_charged(const struct psc_charge *charge, void *context)
{
    const struct leaf *leaf = context;

    psc_inquest_answer(&leaf->inquest, charge);
}

static void on_attached(void *context)
{
    struct leaf *leaf = context;

    leaf->reporter = (struct psc_reporter){0};
    leaf->claimed = 0;
    leaf->stage = PSC__STAGE__RUNNING;
    hurry(leaf);
}

static void on_ended(void *context)
{
    const struct leaf *leaf = context;

    event_base_loopbreak(leaf->agent->base);
}

static void on_parent_frame(const Psc__Frame *frame, void *context)
{
    struct leaf *leaf = context;
    struct psc_time_shift shift;

    if (frame->content_case == PSC__FRAME__CONTENT_ORDER) {
        leaf->order = MAX(leaf->order, frame->order->stage);
        hurry(leaf);
    } else if (frame->content_case == PSC__FRAME__CONTENT_CLAIM) {
        psc_courier_learn(leaf->intake.courier, frame->claim);
    } else if (frame->content_case == PSC__FRAME__CONTENT_GATHERINGS &&
               psc_uplink_shift(leaf->uplink, &shift)) {
        psc_gatherings_from_parent(leaf->intake.gatherings, frame->gatherings, shift);
    }
}

static bool on_greeting(struct psc_channel *channel, const Psc__Frame *frame, void *context)
{
    const struct leaf *leaf = context;
    bool from_leaf = leaf->uplink && frame->content_case == PSC__FRAME__CONTENT_MARKS;

    if (from_leaf)
        psc_courier_accept(leaf->intake.courier, channel, frame);
    return from_leaf;
}

static uint32_t rounded_up(uint32_t dividend, uint32_t divisor)
{
    return (dividend + divisor - 1) / divisor;
}

static void call_root(struct leaf *leaf, const struct psc_join *join)
{
    static const struct psc_uplink_handlers handlers = {on_attached, on_parent_frame, on_ended};
    static const struct psc_courier_handlers courier_handlers = {on_charged, on_delivered};
    Psc__Call call = psc_call_create(psc_listener_endpoint(leaf->listener));
    uint32_t per_host = CLAMP(join->local_size, 1, join->size);
    uint32_t per_leaf =
        leaf->agent->contact->max_cluster ? (uint32_t)leaf->agent->contact->max_cluster : per_host;

    call.job = join->job;
    call.job_size = leaf->intake.job_size = join->size;
    call.expected_leaves = rounded_up(join->size, per_host) * rounded_up(per_host, per_leaf);
    leaf->uplink = psc_uplink_create(leaf->agent, &call, &handlers, leaf);
    leaf->intake.courier =
        psc_courier_create(leaf->agent, leaf->uplink, leaf->marks, &courier_handlers, leaf);
}

static void add_rank(struct leaf *leaf, const struct psc_join *join, int fd)
{
    struct psc_segment *segment = psc_segment_map(fd);

    close(fd);
    if (!segment)
        return;
    if (!leaf->uplink) {
        psc_tick_scale_init(&leaf->scale, segment->use_tsc);
        call_root(leaf, join);
        psc_timer_set(leaf->round, shortest_round);
    }
    g_ptr_array_add(leaf->ranks,
                    psc_rank_create(join, segment, &leaf->scale, leaf->places, leaf->traces));
    g_hash_table_insert(leaf->inquest.by_number, GUINT_TO_POINTER(join->rank),
                        leaf->ranks->pdata[leaf->ranks->len - 1]);
    psc_brood_avoid(leaf->agent->brood, join->pid); /* for the relays that we start */
    psc_courier_add_local(leaf->intake.courier, (int)join->rank);
    psc_marks_expect(leaf->marks, leaf->ranks->len);
}

static void read_door(struct leaf *leaf)
{
    struct psc_join join;
    int fd;
    int received;

    while ((received = psc_join_receive(event_get_fd(leaf->door), &join, &fd)) > 0) {
        if (fd >= 0 && join.leaving)
            g_array_append_val(leaf->farewells, fd);
        else if (fd >= 0)
            add_rank(leaf, &join, fd);
    }
    /* Without the door no rank comes or takes leave, but those that are here are still read. */
    if (received < 0)
        event_del(leaf->door);
    if (!leaf->uplink)
        event_base_loopbreak(leaf->agent->base);
    else if (leaf->farewells->len == leaf->ranks->len)
        hurry(leaf);
}
PSC_CALLBACK(on_door, read_door)

/* Returns the most records that any ring held. */
static size_t read_ranks(struct leaf *leaf, int64_t now)
{
    size_t fullest = 0;
    bool all_ended = true;

    psc_tick_scale_update(&leaf->scale);
    for (guint i = 0; i < leaf->ranks->len; i++) {
        struct psc_rank *rank = leaf->ranks->pdata[i];
        /* In this order, the ring of a rank that has ended is known to be complete. */
        psc_rank_check(rank, now, leaf->order != PSC__STAGE__RUNNING);
        size_t count = psc_intake_drain(&leaf->intake, rank);
        psc_rank_take_stacks(rank);
        fullest = MAX(fullest, count);
        all_ended &= rank->ended;
    }
    if (!all_ended)
        leaf->ended = 0;
    else if (!leaf->ended)
        leaf->ended = now;
    return fullest;
}

/* Records first, so that the samples of their time are there. */
static void read_samples_of(struct leaf *leaf, struct psc_rank *rank, unsigned crowd, int64_t now)
{
    static struct psc_record stretches[PSC_RING_RECORDS];
    size_t count = psc_segment_take_records(&rank->segment->stretches, stretches, PSC_RING_RECORDS);
    int64_t patience = psc_threads_sample(rank, crowd, now);

    leaf->sampler_patience = MIN(leaf->sampler_patience, patience);
    for (size_t i = 0; i < count; i++)
        psc_inquest_add_stretch(&leaf->inquest, rank, &stretches[i]);
}

static void read_samples(struct leaf *leaf, int64_t now)
{
    unsigned crowd = 0;

    for (guint i = 0; i < leaf->ranks->len; i++)
        crowd += ((const struct psc_rank *)leaf->ranks->pdata[i])->threads.list->len;
    leaf->sampler_patience = INT64_MAX;
    for (guint i = 0; i < leaf->ranks->len; i++)
        read_samples_of(leaf, leaf->ranks->pdata[i], crowd, now);
}

static void claim_ranks(struct leaf *leaf, GPtrArray *arena)
{
    g_autoptr(psc_rankset) ranks = psc_rankset_create();
    Psc__Claim claim = PSC__CLAIM__INIT;

    for (leaf->claimed = 0; leaf->claimed < leaf->ranks->len; leaf->claimed++)
        psc_rankset_add(ranks, ((struct psc_rank *)leaf->ranks->pdata[leaf->claimed])->number);
    claim.endpoint = psc_listener_endpoint(leaf->listener);
    claim.ranks = psc_arena_ranks(arena, ranks);
    psc_uplink_send(leaf->uplink, PSC_FRAME(CLAIM, claim, &claim));
}

/* Passes on what other leaves need to match their waits. */
static void share(struct leaf *leaf)
{
    g_autoptr(GPtrArray) arena = psc_arena_create();
    g_autoptr(GPtrArray) up = g_ptr_array_new();
    Psc__Gatherings message = PSC__GATHERINGS__INIT;
    bool has_others = leaf->ranks->len < leaf->intake.job_size;
    struct psc_time_shift shift;

    if (!psc_uplink_is_ready(leaf->uplink) || !psc_uplink_shift(leaf->uplink, &shift))
        return;
    if (has_others && leaf->claimed < leaf->ranks->len)
        claim_ranks(leaf, arena);
    psc_gatherings_collect(leaf->intake.gatherings, shift, arena, has_others ? up : NULL, NULL);
    message.items = (Psc__Gathering **)up->pdata;
    message.n_items = up->len;
    if (up->len > 0)
        psc_uplink_send(leaf->uplink, PSC_FRAME(GATHERINGS, gatherings, &message));
}

static struct psc_summary *summarise(void *context)
{
    const struct leaf *leaf = context;
    struct psc_summary *summary = psc_diagnosis_take_summary(leaf->diagnosis);

    if (leaf->stage == PSC__STAGE__FINAL)
        psc_rankset_add_all(summary->ranks[PSC_RANKS_FINAL], summary->ranks[PSC_RANKS_SEEN]);
    return summary;
}

static Psc__Stage stage_reached(const struct leaf *leaf, int64_t now)
{
    if (leaf->order >= PSC__STAGE__FINAL)
        return PSC__STAGE__FINAL;
    if (leaf->settled &&
        (psc_courier_is_idle(leaf->intake.courier) || now - leaf->settled > delivery_patience))
        return PSC__STAGE__SETTLED;
    if (leaf->settled)
        return PSC__STAGE__DRAINED;
    if (leaf->ended &&
        (psc_courier_is_idle(leaf->intake.courier) || now - leaf->ended > delivery_patience))
        return PSC__STAGE__DRAINED;
    return PSC__STAGE__RUNNING;
}

static void diagnose(struct leaf *leaf, int64_t now)
{
    Psc__Status status = PSC__STATUS__INIT;
    bool was_final = leaf->stage == PSC__STAGE__FINAL;
    bool urgent = false;

    leaf->stage = stage_reached(leaf, now);
    bool last = leaf->stage == PSC__STAGE__FINAL && !was_final;
    /* The job is slow to end, and we may be killed with our ranks before it has. */
    bool overdue = leaf->ended && now - leaf->ended > delivery_patience &&
                   leaf->last_round - leaf->ended <= delivery_patience;
    if (last || (!was_final && (overdue || now >= psc_diagnosis_due(leaf->diagnosis))))
        urgent = psc_diagnosis_experiment(leaf->diagnosis, last) || overdue;
    status.stage = leaf->stage;
    status.ranks = leaf->ranks->len;
    psc_reporter_tell(&leaf->reporter, leaf->uplink, status, urgent,
                      psc_diagnosis_has_news(leaf->diagnosis) ? summarise : NULL, leaf);
}

static int64_t pause_after(const struct leaf *leaf, size_t fullest, int64_t now)
{
    int64_t pause = (now - leaf->last_round) * (PSC_RING_RECORDS / 4) / (int64_t)(fullest + 1);

    /* The next round comes within twice the time of this one, in case the rate is rising. */
    pause = MIN(pause, 2 * (now - leaf->last_round));
    /* Timers are coarse, and we may have to wait for a core. */
    pause = MIN(pause, leaf->sampler_patience / 2);
    if (leaf->diagnosis && leaf->stage != PSC__STAGE__FINAL)
        pause = MIN(pause, psc_diagnosis_due(leaf->diagnosis) - now);
    if (leaf->ended && leaf->stage == PSC__STAGE__RUNNING &&
        now - leaf->ended < 2 * delivery_patience)
        pause = 0;
    return CLAMP(pause, shortest_round, longest_round);
}

static void do_round(struct leaf *leaf)
{
    int64_t now = psc_now_ns();
    size_t fullest = read_ranks(leaf, now);
    /* A last word that comes after the order to go needs a round to get out. */
    bool may_go = leaf->order == PSC__STAGE__GONE && leaf->stage == PSC__STAGE__FINAL;

    read_samples(leaf, now);
    if (leaf->order >= PSC__STAGE__SETTLED && !leaf->settled)
        leaf->settled = now;
    psc_matcher_settle(leaf->intake.matcher, now, leaf->settled);
    share(leaf);
    psc_courier_flush(leaf->intake.courier);
    if (!leaf->diagnosis && psc_uplink_settings(leaf->uplink))
        leaf->diagnosis = psc_diagnosis_create(&leaf->inquest, (int)leaf->intake.job_size,
                                               psc_uplink_settings(leaf->uplink));
    if (leaf->diagnosis)
        diagnose(leaf, now);
    if (may_go ||
        (leaf->ended && now - leaf->ended > longest_linger && !psc_uplink_is_ready(leaf->uplink)))
        event_base_loopbreak(leaf->agent->base);
    psc_timer_set(leaf->round, pause_after(leaf, fullest, now));
    leaf->last_round = now;
}
PSC_CALLBACK(on_round, do_round)

static void close_farewell(gpointer fd)
{
    close(*(int *)fd);
}

static void clear_leaf(struct leaf *leaf)
{
    /* First, as the ranks and the frontend are waiting for these. */
    g_array_unref(leaf->farewells);
    psc_event_close(leaf->door);
    event_free(leaf->round);
    psc_courier_destroy(leaf->intake.courier);
    psc_uplink_destroy(leaf->uplink);
    psc_listener_destroy(leaf->listener);
    psc_diagnosis_destroy(leaf->diagnosis);
    psc_matcher_destroy(leaf->intake.matcher);
    psc_gatherings_destroy(leaf->intake.gatherings);
    psc_accounts_destroy(leaf->inquest.accounts);
    g_hash_table_unref(leaf->inquest.by_number);
    psc_marks_destroy(leaf->marks);
    g_ptr_array_unref(leaf->ranks);
    psc_traces_destroy(leaf->traces);
    psc_places_destroy(leaf->places);
}

bool psc_run_leaf(const struct psc_agent *agent, int door, GError **error)
{
    struct leaf leaf = {.agent = agent, .last_round = psc_now_ns()};

    psc_sampler_warm_up();
    leaf.listener =
        psc_listener_create(agent->base, agent->contact, NULL, on_greeting, &leaf, error);
    if (!leaf.listener)
        return false;
    leaf.farewells = g_array_new(false, false, sizeof(int));
    g_array_set_clear_func(leaf.farewells, close_farewell);
    leaf.ranks = g_ptr_array_new_with_free_func((GDestroyNotify)psc_rank_destroy);
    leaf.places = psc_places_create();
    leaf.traces = psc_traces_create(leaf.places);
    leaf.marks = psc_marks_create();
    leaf.intake.gatherings = psc_gatherings_create();
    leaf.intake.matcher = psc_matcher_create(leaf.marks, leaf.intake.gatherings);
    leaf.inquest = (struct psc_inquest){psc_accounts_create(leaf.traces), leaf.ranks,
                                        g_hash_table_new(NULL, NULL), &leaf.intake};
    psc_matcher_listen(leaf.intake.matcher, psc_inquest_open, &leaf.inquest);
    leaf.round = evtimer_new(agent->base, on_round, &leaf);
    leaf.door = event_new(agent->base, door, EV_READ | EV_PERSIST, on_door, &leaf);
    event_add(leaf.door, NULL);

    event_base_dispatch(agent->base);
    clear_leaf(&leaf);
    return true;
}

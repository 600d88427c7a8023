#include "agents/tree/uplink.h"

#include "agents/events.h"
#include "agents/net/dial.h"
#include "proto/join.h"

enum {
    PINGS_PER_BURST = 8
};
static const int64_t heartbeat = PSC_SECOND;

enum state {
    CALLING,   /* the root */
    ATTACHING, /* to the parent, and learning its clock */
    ATTACHED,
};

struct psc_uplink {
    const struct psc_agent *agent;
    const struct psc_uplink_handlers *handlers;
    void *context;
    Psc__Call call;
    Psc__Endpoint *root;
    Psc__Frame *placement;
    enum state state;
    struct psc_dial *dial;
    struct psc_channel *channel;
    struct event *retry, *silence, *beat;
    int64_t backoff, clock_wait;
    struct psc_skew skew;
    int pings; /* answered in this burst */
};

Psc__Call psc_call_create(Psc__Endpoint *endpoint)
{
    Psc__Call call = PSC__CALL__INIT;

    call.version = PSC_PROTOCOL_VERSION;
    call.host = (char *)g_get_host_name();
    call.endpoint = endpoint;
    return call;
}

static void hang_up(struct psc_uplink *uplink)
{
    g_clear_pointer(&uplink->dial, psc_dial_cancel);
    g_clear_pointer(&uplink->channel, psc_channel_destroy);
    event_del(uplink->silence);
    event_del(uplink->beat);
}

static void start_over(struct psc_uplink *uplink)
{
    hang_up(uplink);
    /* A link also breaks when we were the silent one. A parent has failed if it cannot be had
     * again. */
    if (uplink->state == ATTACHING)
        uplink->call.failed_parent = uplink->placement->placement->parent;
    uplink->state = CALLING;
    psc_timer_set(uplink->retry, uplink->backoff);
    uplink->backoff = MIN(2 * uplink->backoff + 10 * PSC_MS, PSC_SECOND);
}
PSC_CALLBACK(on_silence, start_over)

static void ping(struct psc_uplink *uplink)
{
    Psc__Ping message = PSC__PING__INIT;

    message.sent = psc_now_ns();
    psc_channel_send(uplink->channel, PSC_FRAME(PING, ping, &message));
}

static void start_burst(struct psc_uplink *uplink)
{
    uplink->pings = 0;
    ping(uplink);
}
PSC_CALLBACK(on_beat, start_burst)

static void hear_pong(struct psc_uplink *uplink, const Psc__Ping *pong)
{
    int64_t half_trip = (psc_now_ns() - psc_sane_time(pong->sent)) / 2;
    int64_t middle = psc_sane_time(pong->sent) + half_trip;
    bool same_clock = psc_channel_is_local(uplink->channel);

    if (!pong->has_root_time) {
        /* Thousands that kept asking would keep their parents from learning the time. */
        uplink->clock_wait = MIN(2 * uplink->clock_wait + 5 * PSC_MS, heartbeat);
        psc_timer_set(uplink->beat, uplink->state == ATTACHING ? uplink->clock_wait : heartbeat);
        return;
    }
    struct psc_time_shift shift = {psc_sane_time(pong->root_time) -
                                       (same_clock ? psc_sane_time(pong->parent_time) : middle),
                                   psc_sane_time(pong->error) + (same_clock ? 0 : half_trip)};
    psc_skew_add(&uplink->skew, middle, shift, uplink->pings++ == 0);
    if (!same_clock && uplink->pings < PINGS_PER_BURST) {
        ping(uplink);
        return;
    }
    /* The first readings come quickly, as a busy host spoils most of them. */
    psc_timer_set(uplink->beat, !same_clock && uplink->skew.bursts < 4 ? heartbeat / 8 : heartbeat);
    if (uplink->state == ATTACHING) {
        uplink->state = ATTACHED;
        uplink->backoff = uplink->clock_wait = 0;
        uplink->handlers->attached(uplink->context);
    }
}

static void on_parent_dialled(const struct psc_dial_result *result, void *context);

static void hear_placement(struct psc_uplink *uplink, struct psc_channel *channel)
{
    if (uplink->placement)
        psc__frame__free_unpacked(uplink->placement, NULL);
    uplink->placement = psc_channel_keep_frame(channel);
    const Psc__Placement *placement = uplink->placement->placement;

    uplink->call.agent = placement->agent;
    if (!placement->agent) {
        hang_up(uplink);
        uplink->handlers->ended(uplink->context);
        return;
    }
    /* If one does not start, the root finds out when it fails to call. */
    for (size_t i = 0; i < MIN(placement->n_relays_to_start, PSC_MAX_RELAY_LEVELS); i++)
        psc_brood_start_relay(uplink->agent->brood, uplink->call.job, placement->relays_to_start[i],
                              NULL);
    if (!placement->parent_endpoint)
        return;
    hang_up(uplink);
    uplink->state = ATTACHING;
    uplink->dial = psc_dial(uplink->agent->base, uplink->agent->contact,
                            placement->parent ? placement->parent_endpoint : uplink->root,
                            on_parent_dialled, uplink);
}

static void on_frame(struct psc_channel *channel, const Psc__Frame *frame, void *context)
{
    struct psc_uplink *uplink = context;

    psc_timer_set(uplink->silence, PSC_SILENCE);
    if (uplink->state == CALLING && frame->content_case == PSC__FRAME__CONTENT_PLACEMENT)
        hear_placement(uplink, channel);
    else if (uplink->state != CALLING && frame->content_case == PSC__FRAME__CONTENT_PING)
        hear_pong(uplink, frame->ping);
    else if (uplink->state != CALLING)
        uplink->handlers->frame(frame, uplink->context);
}

static void on_closed(struct psc_channel *channel, void *context)
{
    (void)channel;
    start_over(context);
}

static bool adopt_channel(struct psc_uplink *uplink, const struct psc_dial_result *result)
{
    static const struct psc_channel_handlers handlers = {on_frame, on_closed};

    uplink->dial = NULL;
    uplink->channel = result->channel;
    if (!result->channel) {
        start_over(uplink);
        return false;
    }
    psc_channel_handle(uplink->channel, &handlers, uplink);
    psc_timer_set(uplink->silence, PSC_SILENCE);
    return true;
}

static void on_parent_dialled(const struct psc_dial_result *result, void *context)
{
    struct psc_uplink *uplink = context;
    Psc__Attach attach = PSC__ATTACH__INIT;

    if (!adopt_channel(uplink, result))
        return;
    attach.job = uplink->call.job;
    attach.agent = uplink->call.agent;
    attach.failed_parents = uplink->placement->placement->failed_parents;
    attach.n_failed_parents = uplink->placement->placement->n_failed_parents;
    psc_channel_send(uplink->channel, PSC_FRAME(ATTACH, attach, &attach));
    start_burst(uplink);
}

static void on_root_dialled(const struct psc_dial_result *result, void *context)
{
    struct psc_uplink *uplink = context;

    if (result->refused) {
        uplink->dial = NULL;
        uplink->handlers->ended(uplink->context);
        return;
    }
    if (!adopt_channel(uplink, result))
        return;
    /* From now on, a refusal on this way means that the root has gone. */
    Psc__Endpoint *way = psc_endpoint_create(uplink->root->name, (char *const *)&result->address,
                                             result->address != NULL);
    psc_endpoint_destroy(uplink->root);
    uplink->root = way;
    psc_channel_send(uplink->channel, PSC_FRAME(CALL, call, &uplink->call));
}

static void call_root(struct psc_uplink *uplink)
{
    uplink->dial = psc_dial(uplink->agent->base, uplink->agent->contact, uplink->root,
                            on_root_dialled, uplink);
}
PSC_CALLBACK(on_retry, call_root)

struct psc_uplink *psc_uplink_create(const struct psc_agent *agent, const Psc__Call *call,
                                     const struct psc_uplink_handlers *handlers, void *context)
{
    struct psc_uplink *uplink = g_new(struct psc_uplink, 1);

    *uplink = (struct psc_uplink){.agent = agent,
                                  .handlers = handlers,
                                  .context = context,
                                  .call = *call,
                                  .root = psc_endpoint_copy(agent->contact->root),
                                  .retry = evtimer_new(agent->base, on_retry, uplink),
                                  .silence = evtimer_new(agent->base, on_silence, uplink),
                                  .beat = evtimer_new(agent->base, on_beat, uplink)};
    call_root(uplink);
    return uplink;
}

void psc_uplink_destroy(struct psc_uplink *uplink)
{
    if (!uplink)
        return;
    hang_up(uplink);
    event_free(uplink->retry);
    event_free(uplink->silence);
    event_free(uplink->beat);
    if (uplink->placement)
        psc__frame__free_unpacked(uplink->placement, NULL);
    psc_endpoint_destroy(uplink->root);
    g_free(uplink);
}

const Psc__Settings *psc_uplink_settings(const struct psc_uplink *uplink)
{
    return uplink->placement ? uplink->placement->placement->settings : NULL;
}

bool psc_uplink_shift(const struct psc_uplink *uplink, struct psc_time_shift *shift)
{
    if (uplink->skew.bursts > 0)
        *shift = psc_skew_at(&uplink->skew, psc_now_ns());
    return uplink->skew.bursts > 0;
}

bool psc_uplink_is_ready(const struct psc_uplink *uplink)
{
    return uplink->state == ATTACHED && !psc_channel_is_congested(uplink->channel);
}

void psc_uplink_send(struct psc_uplink *uplink, const Psc__Frame *frame)
{
    if (uplink->state == ATTACHED)
        psc_channel_send(uplink->channel, frame);
}

/* A high-level agent: stands between its children and its parent, and merges what they say. */
#include "agents/agent.h"
#include "agents/events.h"
#include "agents/net/listener.h"
#include "agents/tree/branch.h"
#include "agents/tree/reporter.h"

static const int64_t review_interval = 250 * PSC_MS;
/* Without children, and with nobody to tell, it has no reason to stay. */
static const int64_t longest_solitude = 60 * PSC_SECOND;

struct relay {
    const struct psc_agent *agent;
    uint64_t job;
    struct psc_uplink *uplink;
    struct psc_branch *branch;
    struct psc_reporter reporter;
    bool has_news;
    struct event *review;
    int64_t last_company;
};

static struct psc_summary *summarise(void *context)
{
    const struct relay *relay = context;

    return psc_branch_summary(relay->branch);
}

static void review(struct relay *relay)
{
    Psc__Status status = psc_branch_status(relay->branch);
    const Psc__Settings *settings = psc_uplink_settings(relay->uplink);
    bool alone = !psc_branch_has_live_children(relay->branch);

    /* The parent must have all that was gathered before it hears that we are drained. */
    if (status.stage >= PSC__STAGE__DRAINED)
        psc_branch_flush(relay->branch);
    bool told =
        psc_reporter_tell(&relay->reporter, relay->uplink, status, settings && settings->explain,
                          relay->has_news ? summarise : NULL, relay);
    relay->has_news &= !told;
    if (!alone || psc_uplink_is_ready(relay->uplink))
        relay->last_company = psc_now_ns();
    /* What was just told needs the loop to get out. */
    if (alone && !told &&
        (psc_branch_ordered(relay->branch) == PSC__STAGE__GONE ||
         psc_now_ns() - relay->last_company > longest_solitude))
        event_base_loopbreak(relay->agent->base);
    psc_timer_set(relay->review, review_interval);
}
PSC_CALLBACK(on_review, review)

static void on_changed(bool new_summary, void *context)
{
    struct relay *relay = context;

    relay->has_news |= new_summary;
    psc_timer_set(relay->review, 0);
}

static void on_upward(const Psc__Frame *frame, void *context)
{
    struct relay *relay = context;

    if (psc_uplink_is_ready(relay->uplink))
        psc_uplink_send(relay->uplink, frame);
}

static bool on_shift(struct psc_time_shift *shift, void *context)
{
    const struct relay *relay = context;

    /* Children wait for the clock before they speak, so nothing of theirs falls into a gap. */
    return psc_uplink_is_ready(relay->uplink) && psc_uplink_shift(relay->uplink, shift);
}

static void on_attached(void *context)
{
    struct relay *relay = context;

    relay->reporter = (struct psc_reporter){0};
    on_changed(true, relay);
}

static void on_parent_frame(const Psc__Frame *frame, void *context)
{
    struct relay *relay = context;

    if (frame->content_case == PSC__FRAME__CONTENT_ORDER) {
        psc_branch_order(relay->branch, frame->order->stage);
        on_changed(false, relay);
    } else {
        psc_branch_descend(relay->branch, frame);
    }
}

static void on_ended(void *context)
{
    const struct relay *relay = context;

    event_base_loopbreak(relay->agent->base);
}

static bool on_greeting(struct psc_channel *channel, const Psc__Frame *frame, void *context)
{
    struct relay *relay = context;

    return frame->content_case == PSC__FRAME__CONTENT_ATTACH && frame->attach->job == relay->job &&
           psc_branch_attach(relay->branch, channel, frame->attach);
}

bool psc_run_relay(const struct psc_agent *agent, uint64_t job, uint32_t id, GError **error)
{
    static const struct psc_branch_handlers below = {on_changed, on_upward, on_shift};
    static const struct psc_uplink_handlers above = {on_attached, on_parent_frame, on_ended};
    struct relay relay = {.agent = agent, .job = job, .last_company = psc_now_ns()};
    struct psc_listener *listener =
        psc_listener_create(agent->base, agent->contact, NULL, on_greeting, &relay, error);

    if (!listener)
        return false;
    Psc__Call call = psc_call_create(psc_listener_endpoint(listener));
    call.job = job;
    call.agent = id;
    relay.branch = psc_branch_create(agent->base, false, PSC_MAX_RANKS, &below, &relay);
    relay.uplink = psc_uplink_create(agent, &call, &above, &relay);
    relay.review = evtimer_new(agent->base, on_review, &relay);
    psc_timer_set(relay.review, review_interval);

    event_base_dispatch(agent->base);

    event_free(relay.review);
    psc_uplink_destroy(relay.uplink);
    psc_branch_destroy(relay.branch);
    psc_listener_destroy(listener);
    return true;
}

/* The agent that a rank starts on a host where the frontend does not run. It keeps the door. */
#include "agents/agent.h"
#include "agents/events.h"
#include "agents/net/dial.h"
#include "agents/tree/door.h"
#include "agents/tree/uplink.h"

struct host {
    const struct psc_agent *agent;
    char *problem; /* the first; the others of a job are mostly the same */
    struct psc_dial *dial;
    struct psc_channel *channel;
};

static void on_root_closed(struct psc_channel *channel, void *context)
{
    struct host *host = context;

    (void)channel;
    g_clear_pointer(&host->channel, psc_channel_destroy);
}

static void on_root_frame(struct psc_channel *channel, const Psc__Frame *frame, void *context)
{
    (void)frame;
    on_root_closed(channel, context);
}

static void on_root_dialled(const struct psc_dial_result *result, void *context)
{
    static const struct psc_channel_handlers handlers = {on_root_frame, on_root_closed};
    struct host *host = context;
    Psc__Call call = psc_call_create(host->agent->contact->root);

    host->dial = NULL;
    host->channel = result->channel;
    if (!host->channel)
        return;
    call.problem = host->problem;
    psc_channel_handle(host->channel, &handlers, host);
    psc_channel_send(host->channel, PSC_FRAME(CALL, call, &call));
}

static void on_problem(const char *problem, void *context)
{
    struct host *host = context;

    if (host->problem)
        return;
    host->problem = g_strdup(problem);
    host->dial = psc_dial(host->agent->base, host->agent->contact, host->agent->contact->root,
                          on_root_dialled, host);
}

bool psc_run_host(const struct psc_agent *agent, int listener)
{
    struct host host = {.agent = agent};
    struct psc_door *door = psc_door_create(agent->base, listener, agent->brood,
                                            agent->contact->max_cluster, on_problem, &host);
    struct event *wake = event_new(agent->base, -1, EV_PERSIST, psc_do_nothing, NULL);
    int64_t deadline = psc_now_ns() + PSC_SILENCE;

    psc_brood_move_along(agent->brood);
    psc_timer_set(wake, PSC_SECOND);
    /* The rank that started us may not have spoken yet. */
    while (psc_door_is_busy(door) ||
           ((psc_door_is_expecting(door) || host.dial || host.channel) && psc_now_ns() < deadline))
        event_base_loop(agent->base, EVLOOP_ONCE);

    event_free(wake);
    psc_dial_cancel(host.dial);
    psc_channel_destroy(host.channel);
    psc_door_destroy(door);
    g_free(host.problem);
    return true;
}

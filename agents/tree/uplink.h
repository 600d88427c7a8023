/* An agent's link to its parent. It asks the root for a place, attaches there, keeps the clock in
 * step, and asks again whenever the parent fails. */
#ifndef PSC_AGENTS_TREE_UPLINK_H
#define PSC_AGENTS_TREE_UPLINK_H

#include "agents/agent.h"
#include "agents/tree/skew.h"
#include "proto/channel.h"

/* An agent that says nothing for this long has failed. */
#define PSC_SILENCE (10 * PSC_SECOND)

/* No job needs more, even with two children to a relay. */
enum {
    PSC_MAX_RELAY_LEVELS = 32
};

struct psc_uplink_handlers {
    /* A new parent, which knows nothing of us yet. */
    void (*attached)(void *context);
    void (*frame)(const Psc__Frame *frame, void *context);
    /* The root has gone, or no longer wants us. */
    void (*ended)(void *context);
};

struct psc_uplink;

/* Of the call, the job's fields, the endpoint and the agent are taken. Borrows the endpoint. */
struct psc_uplink *psc_uplink_create(const struct psc_agent *agent, const Psc__Call *call,
                                     const struct psc_uplink_handlers *handlers, void *context);
/* Accepts NULL. */
void psc_uplink_destroy(struct psc_uplink *uplink);

/* NULL until the root has answered. */
const Psc__Settings *psc_uplink_settings(const struct psc_uplink *uplink);

/* False until the root's clock is known. */
bool psc_uplink_shift(const struct psc_uplink *uplink, struct psc_time_shift *shift);

/* Whether there is a parent that reads what is sent. Frames sent without one are dropped. */
bool psc_uplink_is_ready(const struct psc_uplink *uplink);
void psc_uplink_send(struct psc_uplink *uplink, const Psc__Frame *frame);

/* A call to the root with nothing filled in but who we are. */
Psc__Call psc_call_create(Psc__Endpoint *endpoint);

#endif

/* What an agent process has, whatever its role. */
#ifndef PSC_AGENTS_AGENT_H
#define PSC_AGENTS_AGENT_H

#include "agents/tree/brood.h"

#include <event2/event.h>

struct psc_agent {
    struct event_base *base;
    const struct psc_contact *contact;
    struct psc_brood *brood;
};

/* Each runs the loop until its work is done. */
bool psc_run_leaf(const struct psc_agent *agent, int door, GError **error);
bool psc_run_relay(const struct psc_agent *agent, uint64_t job, uint32_t id, GError **error);
/* Keeps the door of a host on which the frontend does not run. */
bool psc_run_host(const struct psc_agent *agent, int listener);

#endif

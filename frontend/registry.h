/* Answers the calls of one job's agents: gives each its place in the tree, and a new one when its
 * parent has failed. */
#ifndef PSC_FRONTEND_REGISTRY_H
#define PSC_FRONTEND_REGISTRY_H

#include "agents/agent.h"
#include "frontend/plan.h"
#include "proto/channel.h"

struct psc_registry;

/* `first` is the call of the job's first leaf. Borrows `root` and `settings`. */
struct psc_registry *psc_registry_create(const struct psc_agent *root, Psc__Settings *settings,
                                         const Psc__Call *first, uint32_t max_fan);
/* Accepts NULL. */
void psc_registry_destroy(struct psc_registry *registry);

/* Owns the channel if it returns true. */
bool psc_registry_answer(struct psc_registry *registry, struct psc_channel *channel,
                         const Psc__Call *call);

const struct psc_plan *psc_registry_plan(const struct psc_registry *registry);
unsigned psc_registry_hosts(const struct psc_registry *registry);

#endif

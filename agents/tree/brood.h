/* The agents that this process has started. */
#ifndef PSC_AGENTS_TREE_BROOD_H
#define PSC_AGENTS_TREE_BROOD_H

#include "agents/net/contact.h"

#include <event2/event.h>
#include <sys/types.h>

struct psc_brood;

/* Borrows the base and the contact. */
struct psc_brood *psc_brood_create(struct event_base *base, const char *agent_path,
                                   const struct psc_contact *contact);
/* Leaves the agents running. Accepts NULL. */
void psc_brood_destroy(struct psc_brood *brood);

/* The leaf gets `door` as PSC_INHERITED_FD. */
bool psc_brood_start_leaf(struct psc_brood *brood, int door, GError **error);
bool psc_brood_start_relay(struct psc_brood *brood, uint64_t job, uint32_t agent, GError **error);

/* Keeps the agents off this rank's processors too, as long as others are left for them. */
void psc_brood_avoid(struct psc_brood *brood, pid_t rank);
/* From now on, this process keeps off those cores too. */
void psc_brood_move_along(struct psc_brood *brood);

/* Kills and reaps those that still run. */
void psc_brood_kill(struct psc_brood *brood);

#endif

/* Carries marks to the leaves of the ranks that may wait for them, and charges back. They go from
 * leaf to leaf: in the tree, all the traffic between its halves would meet at the root. */
#ifndef PSC_AGENTS_LEAF_COURIER_H
#define PSC_AGENTS_LEAF_COURIER_H

#include "agents/leaf/charge.h"
#include "agents/leaf/marks.h"
#include "agents/tree/uplink.h"

struct psc_courier;

struct psc_courier_handlers {
    void (*charged)(const struct psc_charge *charge, void *context);
    void (*idle)(void *context); /* the last batch has been acknowledged */
};

/* Borrows all. Marks that arrive are added to `marks`. */
struct psc_courier *psc_courier_create(const struct psc_agent *agent, struct psc_uplink *uplink,
                                       struct psc_marks *marks,
                                       const struct psc_courier_handlers *handlers, void *context);
/* Accepts NULL. */
void psc_courier_destroy(struct psc_courier *courier);

/* The rank is one of this leaf's. */
void psc_courier_add_local(struct psc_courier *courier, int rank);

void psc_courier_post(struct psc_courier *courier, uint32_t rank, struct psc_mark mark);
void psc_courier_charge(struct psc_courier *courier, const struct psc_charge *charge);

/* Sends what was posted, and asks the root about ranks whose leaf is not known. */
void psc_courier_flush(struct psc_courier *courier);

/* The root's answer. */
void psc_courier_learn(struct psc_courier *courier, const Psc__Claim *claim);

/* Another leaf has connected and sent its first marks. Owns the channel. */
void psc_courier_accept(struct psc_courier *courier, struct psc_channel *channel,
                        const Psc__Frame *frame);

/* Whether every mark has arrived, or been given up. */
bool psc_courier_is_idle(const struct psc_courier *courier);

#endif

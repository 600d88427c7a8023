/* Tells the parent of an agent's stage at once, and of its summary at a pace that costs little. */
#ifndef PSC_AGENTS_TREE_REPORTER_H
#define PSC_AGENTS_TREE_REPORTER_H

#include "agents/tree/summary.h"
#include "agents/tree/uplink.h"

/* All zeroes makes it tell everything again, as a new parent needs. */
struct psc_reporter {
    bool told;
    Psc__Stage stage;
    uint32_t ranks;
    int64_t first, next; /* when a summary was first sent, and when the next is due */
};

/* Returns a summary that becomes the caller's. */
typedef struct psc_summary *psc_summariser(void *context);

/* Sends the status if it has changed, with a summary if one is due, `urgent` or final.
 * `summarise` is NULL if there is nothing new to sum up. Returns whether it was called. */
bool psc_reporter_tell(struct psc_reporter *reporter, struct psc_uplink *uplink, Psc__Status status,
                       bool urgent, psc_summariser *summarise, void *context);

#endif

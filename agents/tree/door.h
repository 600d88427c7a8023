/* Takes in the ranks of one host, and hands each to a leaf of its job, which it starts if need be.
 */
#ifndef PSC_AGENTS_TREE_DOOR_H
#define PSC_AGENTS_TREE_DOOR_H

#include "agents/tree/brood.h"

#include <event2/event.h>

/* Why some process is not measured, as the end of a sentence. */
typedef void psc_problem_handler(const char *problem, void *context);

struct psc_door;

/* Owns `listener`, and borrows the brood. `max_cluster` is 0 for no limit. */
struct psc_door *psc_door_create(struct event_base *base, int listener, struct psc_brood *brood,
                                 int max_cluster, psc_problem_handler *handler, void *context);
/* Accepts NULL. */
void psc_door_destroy(struct psc_door *door);

struct psc_door_job {
    uint64_t key;
    uint32_t size;
};

/* The jobs of the ranks that have come, as struct psc_door_job. */
const GArray *psc_door_jobs(const struct psc_door *door);

/* Takes in whoever is waiting, and says whether any leaf still runs. */
bool psc_door_is_busy(struct psc_door *door);

/* Whether someone has connected and not yet spoken. */
bool psc_door_is_expecting(const struct psc_door *door);

#endif

/* Turns a rank's stack samples into lists of callers. */
#ifndef PSC_AGENTS_LEAF_STACKS_H
#define PSC_AGENTS_LEAF_STACKS_H

#include "agents/leaf/places.h"
#include "agents/tree/summary.h"

struct psc_stacks;

/* Borrows both. */
struct psc_stacks *psc_stacks_create(const struct psc_segment *segment, struct psc_places *places);
/* Accepts NULL. */
void psc_stacks_destroy(struct psc_stacks *stacks);

/* The callers of the function at `site`, whose MPI call returns to `address`, up to main. */
struct psc_path psc_stacks_callers(struct psc_stacks *stacks, const struct psc_stack_sample *sample,
                                   const struct psc_place *site, uint64_t address);

#endif

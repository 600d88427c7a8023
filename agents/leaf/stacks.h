/* Turns the stack of an MPI call into a list of callers. */
#ifndef PSC_AGENTS_LEAF_STACKS_H
#define PSC_AGENTS_LEAF_STACKS_H

#include "agents/leaf/places.h"
#include "agents/tree/summary.h"

/* The callers of the function at `site`, whose MPI call returns to `address`, up to main. */
struct psc_path psc_stack_callers(struct psc_space *space, struct psc_places *places,
                                  const struct psc_stack_sample *sample,
                                  const struct psc_place *site, uint64_t address);

#endif

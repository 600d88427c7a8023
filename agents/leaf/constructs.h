/* What OpenMP costs a rank: from the segment's constructs, and from samples of atomic instructions.
 * Each profile has one cost, which is the mean over the threads that bear it. */
#ifndef PSC_AGENTS_LEAF_CONSTRUCTS_H
#define PSC_AGENTS_LEAF_CONSTRUCTS_H

#include "agents/leaf/rank.h"

/* The profile of the segment's construct, or NULL if there is no such construct yet. */
struct psc_profile *psc_constructs_profile(struct psc_rank *rank, size_t index);

/* The profile of the serial code that no region has followed yet. */
struct psc_profile *psc_constructs_tail(struct psc_rank *rank);

void psc_constructs_add_atomic(struct psc_rank *rank, const struct psc_moment *moment);

/* Brings the rank's OpenMP profiles up to date, after its MPI profiles. */
void psc_constructs_observe(struct psc_rank *rank);

#endif

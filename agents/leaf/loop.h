/* Finds a rank's main loop from the MPI calls and OpenMP barriers that repeat. */
#ifndef PSC_AGENTS_LEAF_LOOP_H
#define PSC_AGENTS_LEAF_LOOP_H

#include "agents/leaf/rank.h"

/* With `position`, as FILE:LINE, the loop in which the call or construct there is met once. */
struct psc_loop psc_loop_find(struct psc_rank *rank, const char *position);

#endif

/* The launch checks: whether threads wait for a processor, and whose fault that is. */
#ifndef PSC_AGENTS_LEAF_PLACEMENT_H
#define PSC_AGENTS_LEAF_PLACEMENT_H

#include "agents/leaf/findings.h"
#include "agents/leaf/rank.h"

/* `ranks` are all of the leaf's, and hold this one. */
void psc_ledger_check_placement(const struct psc_ledger *ledger, const struct psc_rank *rank,
                                const GPtrArray *ranks, double threshold);

#endif

/* What a summary says of a rank beside its findings: its calls, and what was not seen of it. */
#ifndef PSC_AGENTS_LEAF_TOTALS_H
#define PSC_AGENTS_LEAF_TOTALS_H

#include "agents/leaf/rank.h"

void psc_summary_add_rank(struct psc_summary *summary, const struct psc_rank *rank);

#endif

/* Says where a rank is stuck. Only the root can tell whether the whole job is. */
#ifndef PSC_AGENTS_LEAF_HANG_H
#define PSC_AGENTS_LEAF_HANG_H

#include "agents/leaf/findings.h"
#include "agents/leaf/rank.h"

/* For a rank that has completed no call for `limit` seconds: adds a Hang for each call in which it
 * is blocked or polling, with the ranks that the call is for as its cause. */
void psc_ledger_add_hangs(const struct psc_ledger *ledger, const struct psc_rank *rank,
                          int job_size, double limit);

#endif

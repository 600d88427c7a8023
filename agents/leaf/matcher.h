/* Matches waits with the marks that they waited for. Times are nanoseconds on this host's clock. */
#ifndef PSC_AGENTS_LEAF_MATCHER_H
#define PSC_AGENTS_LEAF_MATCHER_H

#include "agents/leaf/marks.h"
#include "agents/leaf/tally.h"
#include "agents/tree/gathering.h"

/* One partner of a call. */
struct psc_wait {
    struct psc_tally *tally;
    uint64_t id;
    int64_t enter, exit;
    uint32_t peer;
    uint8_t partner, flags; /* as in struct psc_record */
};

struct psc_matcher;

/* Borrows both. */
struct psc_matcher *psc_matcher_create(const struct psc_marks *marks,
                                       struct psc_gatherings *gatherings);
/* Accepts NULL. */
void psc_matcher_destroy(struct psc_matcher *matcher);

/* The partners of a call are added in a row, all but the last with PSC_RECORD_MORE. */
void psc_matcher_add_wait(struct psc_matcher *matcher, const struct psc_wait *wait);

/* Adds to their tallies the calls whose partners are all known, and those that have waited for
 * them long enough; if `last`, all. */
void psc_matcher_settle(struct psc_matcher *matcher, int64_t now, bool last);

#endif

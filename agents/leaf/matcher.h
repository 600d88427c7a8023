/* Matches waits with the marks that they waited for. Times are nanoseconds on this host's clock. */
#ifndef PSC_AGENTS_LEAF_MATCHER_H
#define PSC_AGENTS_LEAF_MATCHER_H

#include "agents/leaf/marks.h"
#include "agents/leaf/tally.h"
#include "agents/tree/gathering.h"

struct psc_rank;

/* One partner of a call. */
struct psc_wait {
    struct psc_tally *tally;
    uint64_t id;
    int64_t enter, exit;
    uint32_t peer;
    uint8_t partner, flags; /* as in struct psc_record */
    uint16_t slot;
    struct psc_rank *rank;
    int64_t met;    /* when it was last known to be in step with the partner */
    bool stops_all; /* it is a collective call of the whole job */
};

/* A call has waited for a rank. */
struct psc_match {
    const struct psc_wait *wait;
    enum psc_metric metric;
    int late;
    int64_t met, from, until;
    double weight; /* the calls that it stands for */
};

typedef void psc_match_handler(const struct psc_match *match, void *context);

struct psc_matcher;

/* Borrows both. */
struct psc_matcher *psc_matcher_create(const struct psc_marks *marks,
                                       struct psc_gatherings *gatherings);
/* Accepts NULL. */
void psc_matcher_destroy(struct psc_matcher *matcher);

void psc_matcher_listen(struct psc_matcher *matcher, psc_match_handler *handler, void *context);

/* The partners of a call are added in a row, all but the last with PSC_RECORD_MORE. */
void psc_matcher_add_wait(struct psc_matcher *matcher, const struct psc_wait *wait);

/* Adds to their tallies the calls whose partners are all known, and those that have waited for
 * them long enough; if `last`, all. */
void psc_matcher_settle(struct psc_matcher *matcher, int64_t now, bool last);

#endif

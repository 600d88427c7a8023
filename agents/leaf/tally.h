/* The waits that were found at one slot, and the metrics that follow from them and its counters. */
#ifndef PSC_AGENTS_LEAF_TALLY_H
#define PSC_AGENTS_LEAF_TALLY_H

#include "common/rankset.h"
#include "proto/metrics.h"
#include "proto/segment.h"

#include <glib.h>

/* A call with a small message that takes longer than this is held up by something else. */
enum {
    PSC_SLOWEST_LATENCY_NS = 100000
};

/* So many seconds of one kind of wait were spent on one late rank. */
struct psc_blame {
    enum psc_metric metric;
    int rank; /* -1 for those that no longer fit the list */
    double seconds;
};

/* Adds to an array of struct psc_blame, which stays short. */
void psc_blames_add(GArray *blames, struct psc_blame blame);

/* The calls of one stratum whose partners were looked up. */
struct psc_examined {
    double calls, weights, squared_weights;
    double seconds;                    /* this and the rest are weighted */
    double explained[PSC_SIZE_GROUPS]; /* seconds that were not, or may not be, transfer */
    struct psc_metrics found;          /* the waits, with WAITS, UNCLASSIFIED and WAIT_ERROR */
};

struct psc_tally {
    struct psc_examined strata[2];
    GArray *blames;               /* struct psc_blame */
    struct psc_rankset *partners; /* of its long calls, but for collective ones */
};

struct psc_tally *psc_tally_create(void);
/* Accepts NULL. */
void psc_tally_destroy(struct psc_tally *tally);

/* A copy of a slot, in seconds. */
struct psc_counters {
    enum psc_family family;
    unsigned context;
    int64_t first, last; /* when its first call began, and its last one ended */
    double count, bytes, messages, message_bytes, failed_polls;
    double seconds, poll_seconds, stratum_seconds[2];
    double unfinished_seconds; /* of the call in progress; part of `seconds` */
    bool has_sizes;
    double size_counts[PSC_SIZE_CLASSES];
    double size_seconds[PSC_SIZE_CLASSES];
};

/* A slot with few short calls has no sample to speak of. Together, such slots of one MPI function
 * have: this adds the tally's to theirs, if it is one of them. `tally` may be NULL. */
void psc_tally_pool(const struct psc_tally *tally, struct psc_examined *pool);

/* `tally` and `pool` may be NULL. */
struct psc_metrics psc_tally_metrics(const struct psc_tally *tally, const struct psc_examined *pool,
                                     const struct psc_counters *counters);

#endif

/* Estimates the root's clock from round trips to the parent: its offset, its drift, and how wrong
 * that may be. Pure. */
#ifndef PSC_AGENTS_TREE_SKEW_H
#define PSC_AGENTS_TREE_SKEW_H

#include <stdbool.h>
#include <stdint.h>

/* The root's time is ours plus `offset`, give or take `error`. */
struct psc_time_shift {
    int64_t offset, error;
};

enum {
    PSC_SKEW_BURSTS = 16
};

/* All zeroes before the first reading. */
struct psc_skew {
    struct psc_skew_reading {
        int64_t time;
        struct psc_time_shift shift;
    } best[PSC_SKEW_BURSTS]; /* of each of the latest bursts */
    unsigned bursts;
};

/* What one round trip showed at our `time`. Of a burst, only the surest reading is kept. */
void psc_skew_add(struct psc_skew *skew, int64_t time, struct psc_time_shift shift, bool new_burst);

/* Needs a reading. */
struct psc_time_shift psc_skew_at(const struct psc_skew *skew, int64_t time);

#endif

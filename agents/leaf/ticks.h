/* Turns the ranks' ticks into nanoseconds on this host's clock. */
#ifndef PSC_AGENTS_LEAF_TICKS_H
#define PSC_AGENTS_LEAF_TICKS_H

#include "common/clock.h"

struct psc_tick_scale {
    bool use_tsc;
    uint64_t first_ticks, ticks; /* the first reading of both clocks, and the latest */
    int64_t first_ns, ns;
    double ns_per_tick;
};

/* Takes a fraction of a millisecond. */
void psc_tick_scale_init(struct psc_tick_scale *scale, bool use_tsc);

/* Reads both clocks again: the longer the stretch, the better the rate is known. */
void psc_tick_scale_update(struct psc_tick_scale *scale);

static inline double psc_ticks_to_seconds(const struct psc_tick_scale *scale, uint64_t ticks)
{
    return (double)ticks * scale->ns_per_tick * 1e-9;
}

/* Any value gives a sane time. */
static inline int64_t psc_ticks_to_time(const struct psc_tick_scale *scale, uint64_t ticks)
{
    return scale->ns +
           (int64_t)((double)psc_sane_time((int64_t)(ticks - scale->ticks)) * scale->ns_per_tick);
}

#endif

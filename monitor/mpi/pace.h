/* Which events leave a mark. Someone can have waited long for an event only if it follows a gap,
 * so those are logged, with the burst behind them. A dense stream logs only a sample. */
#ifndef PSC_MONITOR_MPI_PACE_H
#define PSC_MONITOR_MPI_PACE_H

#include "common/hash.h"
#include "monitor/core/process.h"

struct psc_pace {
    uint64_t last;
    uint64_t credit; /* ticks */
};

enum {
    PSC_EARLY_BITS = 13, /* ordinals that have the densest sample */
    PSC_LONGEST_BURST = 128,
    PSC_MARKS_PER_LONG_GAP = 8,
};

/* 0 if the event is not in the sample, else its rarity. The sample halves each time that a stream
 * doubles in length. Both ends choose alike, and in step with no loop of the program. */
static inline uint8_t psc_rarity(uint64_t ordinal)
{
    uint8_t rarity = 1;

    if (!PSC_UNLIKELY(psc_spread(ordinal + 1, PSC_SAMPLE_BITS + 1) == 0))
        return 0;
    while (rarity < PSC_RAREST && ordinal >> (PSC_EARLY_BITS + rarity - 1))
        rarity++;
    return psc_spread(ordinal + 1, PSC_SAMPLE_BITS + rarity) == 0 ? rarity : 0;
}

static inline bool psc_pace_admits(struct psc_pace *pace, uint64_t now)
{
    uint64_t price = psc_process.long_ticks / PSC_MARKS_PER_LONG_GAP;
    int64_t gap = (int64_t)(now - pace->last);

    pace->last = now;
    if (PSC_UNLIKELY(gap >= (int64_t)psc_process.long_ticks / 2)) {
        pace->credit += (uint64_t)gap;
        if (pace->credit > PSC_LONGEST_BURST * price)
            pace->credit = PSC_LONGEST_BURST * price;
    }
    if (pace->credit < price)
        return false;
    pace->credit -= price;
    return true;
}

#endif

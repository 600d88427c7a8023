/* Tells which gaps between failed polls hold no work, and so are part of the polling. */
#ifndef PSC_MONITOR_CORE_SPIN_H
#define PSC_MONITOR_CORE_SPIN_H

#include "monitor/core/process.h"

struct psc_spin {
    uint64_t streak;     /* failed polls in a row, with no other call and no long work between */
    uint64_t ended, gap; /* of the last one, and before it */
    uint64_t checked;    /* when the processor time was read */
    int64_t processor_ns;
    long sleeps;
};

enum {
    PSC_SPIN_SHORT_LOOP = 8,
    PSC_SPIN_LONG_LOOP = 2048, /* polls, of which reading the processor time is a negligible part */
};

void psc_spin_read_processor_time(struct psc_spin *spin);

/* Returns the part of the gap for which the thread was preempted. If none, the loop has ended. */
uint64_t psc_spin_after_long_gap(struct psc_spin *spin);

/* For a poll that failed: returns the ticks before it that count as polling too. */
static inline uint64_t psc_spin_bridge(struct psc_spin *spin, uint64_t enter, uint64_t exit)
{
    uint64_t gap = spin->gap = enter - spin->ended;
    uint64_t streak = ++spin->streak;

    spin->ended = exit;
    if (streak <= PSC_SPIN_SHORT_LOOP)
        return 0;
    if (PSC_UNLIKELY(gap > psc_process.long_ticks))
        return psc_spin_after_long_gap(spin);
    if (PSC_UNLIKELY(streak % PSC_SPIN_LONG_LOOP == 0))
        psc_spin_read_processor_time(spin);
    return gap <= psc_process.spin_ticks ? gap : 0;
}

#endif

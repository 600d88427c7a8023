/* This process as a member of a run: its segment, its clock, and how it joins. */
#ifndef PSC_MONITOR_CORE_PROCESS_H
#define PSC_MONITOR_CORE_PROCESS_H

#include "common/clock.h"
#include "monitor/core/guest.h"
#include "proto/join.h"
#include "proto/segment.h"

/* Wrappers have no context but this. */
struct psc_process {
    struct psc_segment *segment; /* NULL while nothing is measured */
    bool use_tsc;
    uint64_t short_ticks, long_ticks; /* where the strata begin */
    uint64_t spin_ticks;              /* a shorter gap between two polls holds no work */
};
PSC_SHARED struct psc_process psc_process;

static inline uint64_t psc_now(void)
{
    return psc_ticks(psc_process.use_tsc);
}

/* Chooses the clock and starts to calibrate it. False if no run is there to join. */
bool psc_process_prepare(void);

/* Hands a new segment to the host's agent, and starts measuring. Keeps no descriptor and expects
 * no answer. If `join` names a problem, or one arises, the agent learns of that instead. */
bool psc_process_join(struct psc_join *join);

/* Stops measuring, and waits for a bounded time until the results are safe: a batch system may
 * kill the agent the moment that its ranks exit. */
void psc_process_leave(uint64_t when);

#endif

/* Copies the calling thread's stack for the agent, which unwinds it. */
#ifndef PSC_MONITOR_CORE_SNAPSHOT_H
#define PSC_MONITOR_CORE_SNAPSHOT_H

#include "proto/segment.h"

/* Does nothing while the agent has not emptied a buffer, or on a processor other than x86-64. */
void psc_snapshot_take(struct psc_segment *segment, uint16_t slot, uint64_t ticks);

#endif

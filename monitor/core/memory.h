/* The memory of the segment: at first the process's own, and shared when it joins. */
#ifndef PSC_MONITOR_CORE_MEMORY_H
#define PSC_MONITOR_CORE_MEMORY_H

#include "proto/segment.h"

/* An empty segment, or NULL. */
struct psc_segment *psc_memory_create(void);

/* Held while an entry is added to a table of the segment, which must not move meanwhile: it would
 * lose the entry. Counts that other threads add in those microseconds are lost. */
void psc_memory_lock(void);
void psc_memory_unlock(void);

/* Moves the segment into a new file at the same address, and returns its descriptor, or -1. A file
 * that held it before is marked as superseded. It must hold no MPI call yet. */
int psc_memory_share(struct psc_segment *segment);

#endif

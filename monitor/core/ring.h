/* The log of marks and waits, and the one lock that guards it and the numbering behind it. */
#ifndef PSC_MONITOR_CORE_RING_H
#define PSC_MONITOR_CORE_RING_H

#include "monitor/core/guest.h"
#include "proto/segment.h"

#include <pthread.h>

struct psc_lock {
    bool needed; /* threads may call at the same time */
    pthread_mutex_t mutex;
};
PSC_SHARED struct psc_lock psc_the_lock;

/* Never call MPI with the lock held: it has locks of its own, and calls back under them. */
static inline void psc_lock(void)
{
    if (psc_the_lock.needed)
        pthread_mutex_lock(&psc_the_lock.mutex);
}

static inline void psc_unlock(void)
{
    if (psc_the_lock.needed)
        pthread_mutex_unlock(&psc_the_lock.mutex);
}

/* Writes all the records or, if the agent has fallen behind, none. Needs the lock. */
void psc_ring_write(const struct psc_record *records, uint32_t count);

#endif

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

/* For asking MPI about a handle that was seen to be alive under the lock: lets go of the lock, and
 * takes it again. Whoever frees a handle first forgets it, and then waits for such questions. */
void psc_question_begin(void);
void psc_question_end(void);
void psc_questions_await(void);

/* Writes all the records or, if the agent has fallen behind, none. A ring takes one writer. */
void psc_ring_append(struct psc_ring *ring, const struct psc_record *records, uint32_t count);

/* The same for the ring of marks and waits. Needs the lock. */
void psc_ring_write(const struct psc_record *records, uint32_t count);

#endif

#include "monitor/core/ring.h"

#include "monitor/core/process.h"

#include <sched.h>

struct psc_lock psc_the_lock = {.mutex = PTHREAD_MUTEX_INITIALIZER};

/* The freeing thread may be in a callback, and hold a lock of MPI's that the question needs. */
static const int64_t longest_question_ns = 1000000000;
static atomic_uint questions;

void psc_question_begin(void)
{
    questions++;
    psc_unlock();
}

void psc_question_end(void)
{
    questions--;
    psc_lock();
}

void psc_questions_await(void)
{
    for (int64_t since = questions ? psc_now_ns() : 0;
         questions && psc_now_ns() - since < longest_question_ns;)
        sched_yield();
}

void psc_ring_append(struct psc_ring *ring, const struct psc_record *records, uint32_t count)
{
    uint64_t head = atomic_load_explicit(&ring->head, memory_order_relaxed);

    if (head + count - atomic_load_explicit(&ring->tail, memory_order_acquire) > PSC_RING_RECORDS) {
        ring->dropped += count;
        return;
    }
    for (uint32_t i = 0; i < count; i++)
        ring->records[(head + i) % PSC_RING_RECORDS] = records[i];
    atomic_store_explicit(&ring->head, head + count, memory_order_release);
}

void psc_ring_write(const struct psc_record *records, uint32_t count)
{
    struct psc_segment *segment = psc_process.segment;

    if (segment)
        psc_ring_append(&segment->ring, records, count);
}

#include "monitor/core/ring.h"

#include "monitor/core/process.h"

struct psc_lock psc_the_lock = {.mutex = PTHREAD_MUTEX_INITIALIZER};

void psc_ring_write(const struct psc_record *records, uint32_t count)
{
    if (!psc_process.segment)
        return;
    struct psc_ring *ring = &psc_process.segment->ring;
    uint64_t head = atomic_load_explicit(&ring->head, memory_order_relaxed);

    if (head + count - atomic_load_explicit(&ring->tail, memory_order_acquire) > PSC_RING_RECORDS) {
        ring->dropped += count;
        return;
    }
    for (uint32_t i = 0; i < count; i++)
        ring->records[(head + i) % PSC_RING_RECORDS] = records[i];
    atomic_store_explicit(&ring->head, head + count, memory_order_release);
}

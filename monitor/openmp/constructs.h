/* The entries of the segment in which a thread sums up what OpenMP costs. */
#ifndef PSC_MONITOR_OPENMP_CONSTRUCTS_H
#define PSC_MONITOR_OPENMP_CONSTRUCTS_H

#include "monitor/core/process.h"
#include "monitor/core/thread.h"
#include "proto/metrics.h"

/* As in struct psc_construct. */
struct psc_construct_key {
    psc_code code;
    enum psc_metric cost;
    unsigned leader, first_thread, threads;
    bool has_shares;
};

struct psc_construct *psc_construct_add(struct psc_thread *thread, uint64_t hash,
                                        struct psc_construct_key key);

/* The thread's own entry, which is new if need be. NULL when the segment is full. */
static inline struct psc_construct *psc_construct_of(struct psc_thread *thread,
                                                     struct psc_construct_key key)
{
    uint64_t details = (uint64_t)key.cost << 48 | (uint64_t)key.leader << 32 |
                       (uint64_t)key.first_thread << 16 | key.threads;
    uint64_t hash = (key.code * PSC_GOLDEN + details) ^ psc_process.context_key;
    struct psc_construct *construct = psc_map_get(&thread->slots, hash);

    return PSC_UNLIKELY(!construct) ? psc_construct_add(thread, hash, key) : construct;
}

#endif

/* Sizes of datatypes. Ask only once MPI has accepted the type: an invalid one would be fatal. */
#ifndef PSC_MONITOR_MPI_TYPES_H
#define PSC_MONITOR_MPI_TYPES_H

#include "monitor/core/ring.h"
#include "monitor/mpi/args.h"

enum {
    PSC_TYPE_CACHE_BITS = 6
};

struct psc_known_type {
    psc_handle type;
    uint64_t size;
};
PSC_SHARED struct psc_known_type psc_known_types[1 << PSC_TYPE_CACHE_BITS];

uint64_t psc_type_learn(const struct psc_call *call, psc_handle type);

static inline uint64_t psc_bytes(const struct psc_call *call, int64_t count, psc_handle type)
{
    /* With no elements, the type may be anything. */
    if (count <= 0)
        return 0;
    psc_lock();
    struct psc_known_type known = psc_known_types[psc_spread(type, PSC_TYPE_CACHE_BITS)];
    psc_unlock();
    return (uint64_t)count *
           (PSC_UNLIKELY(known.type != type) ? psc_type_learn(call, type) : known.size);
}

void psc_before_forget_type(const struct psc_args *args);

#endif

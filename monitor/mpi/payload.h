/* The bytes of a collective call: what this rank contributes, or gets if it only receives.
 * Reads no argument that MPI ignores on this rank. */
#ifndef PSC_MONITOR_MPI_PAYLOAD_H
#define PSC_MONITOR_MPI_PAYLOAD_H

#include "monitor/mpi/types.h"

typedef uint64_t psc_payload(const struct psc_call *call, const struct psc_args *args);

psc_payload psc_payload_gather, psc_payload_scatter, psc_payload_alltoall,
    psc_payload_reduce_scatter, psc_payload_neighbor_gather, psc_payload_neighbor_alltoall;

static inline uint64_t psc_payload_none(const struct psc_call *call, const struct psc_args *args)
{
    (void)call, (void)args;
    return 0;
}

static inline uint64_t psc_payload_buffer(const struct psc_call *call, const struct psc_args *args)
{
    return psc_bytes(call, args->send.count, args->send.type);
}

#endif

/* The hooks of transfers that no call on another rank matches: one-sided, file and partitioned. */
#ifndef PSC_MONITOR_MPI_TRANSFERS_H
#define PSC_MONITOR_MPI_TRANSFERS_H

#include "monitor/mpi/collectives.h"

static inline void psc_after_transfer(struct psc_call *call, const struct psc_args *args,
                                      enum psc_partner partner)
{
    if (args->send.rank == psc_mpi.abi.proc_null)
        return;
    uint64_t bytes = psc_bytes(call, args->send.count, args->send.type);
    if (args->form != PSC_PERSISTENT)
        psc_call_transferred(call, bytes);
    if (args->form == PSC_BLOCKING)
        return;
    psc_lock();
    struct psc_request *request =
        psc_request_register(psc_handle_at(args->requests, 0), PSC_TRANSFER, bytes);
    if (request) {
        request->partner = (uint8_t)partner;
        request->persistent = args->form == PSC_PERSISTENT;
        request->active = !request->persistent;
    }
    psc_unlock();
}

static inline void psc_after_joint_transfer(struct psc_call *call, const struct psc_args *args)
{
    psc_after_transfer(call, args, PSC_PARTNER_FILE);
    if (args->form == PSC_BLOCKING)
        psc_after_collective(call, args, PSC_PARTNER_ALL, psc_payload_none);
}

static inline void psc_after_element(struct psc_call *call, struct psc_args *args)
{
    args->send.count = 1;
    psc_after_transfer(call, args, PSC_PARTNER_TARGET);
}

static inline void psc_after_partitioned(struct psc_call *call, struct psc_args *args)
{
    args->send.count *= args->n;
    args->form = PSC_PERSISTENT;
    psc_after_transfer(call, args, PSC_PARTNERS);
}

#endif

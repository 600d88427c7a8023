/* The hooks of collective calls. Members make them in the same order on a communicator, so their
 * ordinal names them. */
#ifndef PSC_MONITOR_MPI_COLLECTIVES_H
#define PSC_MONITOR_MPI_COLLECTIVES_H

#include "monitor/mpi/payload.h"
#include "monitor/mpi/request.h"

void psc_share_mark(struct psc_share share, uint64_t enter);

/* Takes the communicator's next ordinal. Needs the lock. */
static inline struct psc_share psc_share_take(struct psc_comm *comm, enum psc_partner partner,
                                              int root)
{
    struct psc_share share = {.partner = (uint8_t)partner};

    if (PSC_UNLIKELY(!comm))
        return share;
    share.id = psc_hash(comm->id, ++comm->collectives);
    share.rarity = psc_rarity(comm->collectives);
    share.members = (uint32_t)comm->size;
    share.position = share.reach = partner == PSC_PARTNER_LOWER ? (uint32_t)comm->rank : 0;
    if (partner == PSC_PARTNER_ROOT || partner == PSC_PARTNER_CONTRIBUTORS) {
        bool is_root = root == (comm->inter ? psc_mpi.abi.root : comm->rank);
        if (is_root == (partner == PSC_PARTNER_ROOT))
            share.partner = PSC_PARTNER_TAKERS;
        share.position = !is_root;
        share.reach = share.partner != PSC_PARTNER_ROOT;
        share.bystander = root == psc_mpi.abi.proc_null;
    }
    return share;
}

static inline void psc_share_await(const struct psc_share *share, struct psc_call *call)
{
    if (psc_call_could_wait(call) && !share->bystander)
        psc_call_add_partner(call, share->partner, share->id, share->reach, share->rarity);
}

/* Registers the request of a collective call. Needs the lock. */
void psc_collective_post(psc_handle handle, psc_handle comm, struct psc_share share, uint64_t bytes,
                         bool persistent);

/* Needs the lock. */
void psc_collective_restart(const struct psc_call *call, struct psc_request *request);

/* Returns the call's id, or 0. */
static inline uint64_t psc_after_collective(struct psc_call *call, const struct psc_args *args,
                                            enum psc_partner partner, psc_payload *payload)
{
    bool bystander = args->root == psc_mpi.abi.proc_null;
    uint64_t bytes = bystander ? 0 : payload(call, args);

    if (payload != psc_payload_none && args->form != PSC_PERSISTENT)
        psc_call_transferred(call, bytes);
    psc_lock();
    struct psc_comm *comm = psc_comm_find(args->comm);
    struct psc_share share = psc_share_take(comm, partner, args->root);
    /* Paced by the exit, a call is logged if it was long as well as if it came late. */
    if (comm && args->form != PSC_PERSISTENT &&
        PSC_UNLIKELY(psc_pace_admits(&comm->pace, call->exit) || share.rarity))
        psc_share_mark(share, call->enter);
    if (args->form != PSC_BLOCKING)
        psc_collective_post(psc_handle_at(args->requests, 0), args->comm, share, bytes,
                            args->form == PSC_PERSISTENT);
    psc_unlock();
    if (args->form == PSC_BLOCKING)
        psc_share_await(&share, call);
    return share.id;
}

static inline void psc_after_duplicate(struct psc_call *call, const struct psc_args *args)
{
    psc_comm_duplicated(args, psc_after_collective(call, args, PSC_PARTNER_ALL, psc_payload_none));
}

static inline void psc_after_derive(struct psc_call *call, const struct psc_args *args)
{
    psc_comm_derived(args, psc_after_collective(call, args, PSC_PARTNER_ALL, psc_payload_none));
}

/* Making it counts as the new communicator's first collective call. */
static inline void psc_after_found(struct psc_call *call, struct psc_args *args)
{
    args->comm = psc_handle_at(args->object, 0);
    psc_comm_founded(args->comm);
    if (args->comm != psc_mpi.abi.null_comm)
        psc_after_collective(call, args, PSC_PARTNER_ALL, psc_payload_none);
}

/* Freeing a window and closing a file are collective. Neither is ever asked about, so it can be
 * forgotten after it has gone. */
static inline void psc_before_handle(const struct psc_call *call, struct psc_args *args)
{
    (void)call;
    args->comm = args->object ? psc_handle_at(args->object, 0) : 0;
}

static inline void psc_after_close(struct psc_call *call, const struct psc_args *args)
{
    psc_after_collective(call, args, PSC_PARTNER_ALL, psc_payload_none);
    psc_comm_forget(args->comm);
}

#endif

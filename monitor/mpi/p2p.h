/* The hooks of point-to-point calls. */
#ifndef PSC_MONITOR_MPI_P2P_H
#define PSC_MONITOR_MPI_P2P_H

#include "monitor/mpi/order.h"
#include "monitor/mpi/types.h"

/* Starts a send or a receive that is registered. Needs the lock. */
static inline void psc_message_start(struct psc_call *call, struct psc_request *request)
{
    request->active = true;
    request->posted = call->enter;
    request->slot = call->slot;
    if (request->kind == PSC_SEND) {
        psc_call_transferred(call, request->bytes);
        request->number = psc_number_take(&request->envelope, PSC_OUTGOING, call->enter);
        return;
    }
    psc_call_moved(call, request->bytes);
    request->envelope.rank = request->posted_rank;
    request->envelope.tag = request->posted_tag;
    psc_order_post(request);
}

/* What a call has posted. */
struct psc_posting {
    psc_handle request, comm;
    uint64_t bytes; /* of a receive, the room for them */
    int rank, tag;
    enum psc_request_kind kind;
    bool persistent, no_status;
};

/* Registers the request, and starts it unless it is persistent. */
static inline void psc_message_post(struct psc_call *call, const struct psc_posting *posting)
{
    psc_lock();
    struct psc_envelope envelope = psc_envelope(posting->comm, posting->rank, posting->tag);
    struct psc_request *request =
        psc_request_register(posting->request, posting->kind, posting->bytes);
    if (request) {
        request->envelope = envelope;
        request->posted_rank = posting->rank;
        request->posted_tag = posting->tag;
        request->no_status = posting->no_status;
        request->persistent = posting->persistent;
        if (!posting->persistent)
            psc_message_start(call, request);
    }
    psc_unlock();
}

static inline struct psc_posting
psc_posting(const struct psc_call *call, const struct psc_args *args, enum psc_request_kind kind)
{
    const struct psc_side *side = kind == PSC_SEND ? &args->send : &args->recv;

    return (struct psc_posting){.request = psc_handle_at(args->requests, 0),
                                .comm = args->comm,
                                .bytes = psc_bytes(call, side->count, side->type),
                                .rank = side->rank,
                                .tag = side->tag,
                                .kind = kind,
                                .persistent = args->form == PSC_PERSISTENT};
}

/* A blocking receive while wildcards are pending. Needs the lock. */
void psc_receive_behind_queue(struct psc_call *call, struct psc_envelope envelope);

void psc_after_probe(struct psc_call *call, const struct psc_args *args);
void psc_after_matched_probe(struct psc_call *call, const struct psc_args *args);
void psc_after_matched_receive(struct psc_call *call, const struct psc_args *args);

/* Only a status tells the size of a message, and what a wildcard matched. */
static inline void psc_before_status(const struct psc_call *call, struct psc_args *args)
{
    if (args->form == PSC_BLOCKING && args->statuses == psc_mpi.abi.status_ignore)
        args->statuses = call->thread->status;
}

/* A send of which no request will tell. */
static inline void psc_after_untracked_send(struct psc_call *call, const struct psc_args *args)
{
    psc_call_transferred(call, psc_bytes(call, args->send.count, args->send.type));
    psc_lock();
    struct psc_envelope envelope = psc_envelope(args->comm, args->send.rank, args->send.tag);
    struct psc_number number = psc_number_take(&envelope, PSC_OUTGOING, call->enter);
    psc_unlock();
    if (args->form == PSC_BLOCKING)
        psc_number_await(&number, call);
}

static inline void psc_after_send(struct psc_call *call, const struct psc_args *args)
{
    if (PSC_UNLIKELY(args->send.rank == psc_mpi.abi.proc_null))
        return;
    if (args->form == PSC_BLOCKING ||
        (args->form == PSC_NONBLOCKING && psc_request_is_done(psc_handle_at(args->requests, 0)))) {
        psc_after_untracked_send(call, args);
        return;
    }
    struct psc_posting posting = psc_posting(call, args, PSC_SEND);
    psc_message_post(call, &posting);
}

static inline void psc_received(struct psc_call *call, psc_handle comm, struct psc_status status)
{
    psc_lock();
    struct psc_envelope envelope = psc_envelope(comm, status.source, status.tag);
    if (PSC_UNLIKELY(psc_order_queue) && psc_order_contests(envelope)) {
        psc_receive_behind_queue(call, envelope);
    } else {
        struct psc_number number = psc_number_take(&envelope, PSC_INCOMING, call->enter);
        psc_number_await(&number, call);
    }
    psc_unlock();
}

/* Numbers a plain receive while it would only be waiting: afterwards, the program is held up. */
static inline void psc_before_receive(const struct psc_call *call, struct psc_args *args)
{
    psc_before_status(call, args);
    if (args->form != PSC_BLOCKING || args->recv.tag < 0)
        return;
    psc_lock();
    if (!psc_order_queue && psc_envelope_is_recent(args->comm, args->recv.rank)) {
        struct psc_envelope envelope = psc_envelope(args->comm, args->recv.rank, args->recv.tag);
        args->early = psc_number_take(&envelope, PSC_INCOMING, call->enter);
    }
    psc_unlock();
}

static inline void psc_after_failed_receive(const struct psc_call *call,
                                            const struct psc_args *args)
{
    (void)call;
    psc_lock();
    if (args->early.peer)
        *args->early.bucket -= args->early.step;
    psc_unlock();
}

static inline void psc_after_receive(struct psc_call *call, const struct psc_args *args)
{
    if (PSC_UNLIKELY(args->recv.rank == psc_mpi.abi.proc_null))
        return;
    if (args->form != PSC_BLOCKING) {
        struct psc_posting posting = psc_posting(call, args, PSC_RECEIVE);
        psc_message_post(call, &posting);
        return;
    }
    struct psc_status status = psc_mpi.abi.read_status(args->statuses);
    psc_call_transferred(call, status.bytes);
    if (args->early.peer)
        psc_number_await(&args->early, call);
    else
        psc_received(call, args->comm, status);
}

static inline void psc_after_exchange(struct psc_call *call, const struct psc_args *args)
{
    if (args->send.rank != psc_mpi.abi.proc_null)
        psc_after_untracked_send(call, args);
    if (args->form == PSC_BLOCKING) {
        psc_after_receive(call, args);
    } else if (args->recv.rank != psc_mpi.abi.proc_null) {
        struct psc_posting posting = psc_posting(call, args, PSC_RECEIVE);
        posting.no_status = true;
        psc_message_post(call, &posting);
    }
}

static inline void psc_after_replace(struct psc_call *call, struct psc_args *args)
{
    args->recv.count = args->send.count;
    args->recv.type = args->send.type;
    psc_after_exchange(call, args);
}

#endif

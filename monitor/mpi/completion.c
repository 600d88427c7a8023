#include "monitor/mpi/completion.h"

#include "monitor/mpi/collectives.h"
#include "monitor/mpi/p2p.h"

void psc_claims_announce(struct psc_watch *watch, const psc_handle *handles, int count)
{
    watch->awaited_count = 0;
    for (int i = 0; count <= PSC_MAX_AWAITED && i < count; i++)
        psc_watch_add(watch, psc_map_get(&psc_requests, handles[i]));
}

static inline struct psc_request *claimed(struct psc_claims claims, int index)
{
    struct psc_request *request = claims.resolved ? (struct psc_request *)claims.items[index]
                                                  : psc_map_get(&psc_requests, claims.items[index]);

    return request && request->active ? request : NULL;
}

static struct psc_status status_at(const struct psc_request *request, const void *statuses, int i)
{
    if (request->no_status)
        return (struct psc_status){
            .bytes = request->bytes, .source = request->posted_rank, .tag = request->posted_tag};
    return psc_mpi.abi.read_status((const char *)statuses + (size_t)i * psc_mpi.abi.status_size);
}

/* All wildcards of a call are filled in before any is numbered: they may come in any order. */
static void fill_in_wildcard(struct psc_request *request, struct psc_status status)
{
    if (status.cancelled) {
        psc_order_cancel(request);
        return;
    }
    struct psc_envelope envelope = psc_envelope(request->envelope.comm, status.source, status.tag);
    /* The communicator may have been freed since, and its handle given to another. */
    if (envelope.comm_id == request->envelope.comm_id)
        request->envelope = envelope;
    if (psc_is_wildcard(&request->envelope))
        psc_order_withdraw(request);
}

static void complete_message(struct psc_call *call, struct psc_request *request,
                             const void *statuses, int i, bool alone)
{
    uint64_t bytes = request->bytes;

    if (request->kind != PSC_SEND || request->cancelling) {
        struct psc_status status = status_at(request, statuses, i);
        if (PSC_UNLIKELY(status.cancelled) && request->kind != PSC_MATCHED_RECEIVE) {
            psc_order_cancel(request);
            return;
        }
        if (request->kind != PSC_SEND) {
            bytes = status.bytes;
            request->slot->arrived_bytes += bytes;
        }
    }
    psc_call_moved(call, bytes);
    if (PSC_UNLIKELY(request->queued))
        psc_order_leave(request, call, alone);
    else if (request->kind != PSC_MATCHED_RECEIVE)
        psc_number_await(&request->number, call);
}

static void complete_other(struct psc_call *call, const struct psc_request *request)
{
    if (request->bytes)
        psc_call_moved(call, request->bytes);
    if (request->kind == PSC_COLLECTIVE)
        psc_share_await(&request->share, call);
    else if (psc_call_could_wait(call))
        /* A transfer has no mark; any id tells it from a partner that is not known. */
        psc_call_add_partner(call, request->partner, request->partner != PSC_PARTNERS, 0,
                             psc_rarity(call->slot->count));
}

PSC_HOT void psc_claims_complete(struct psc_call *call, struct psc_claims claims, int count,
                                 const int *indices, const void *statuses)
{
    psc_lock();
    if (PSC_UNLIKELY(psc_order_queue)) {
        for (int i = 0; i < count; i++) {
            struct psc_request *request = claimed(claims, indices ? indices[i] : i);
            if (request && request->queued)
                fill_in_wildcard(request, status_at(request, statuses, i));
        }
        psc_order_advance();
    }
    for (int i = 0; i < count; i++) {
        struct psc_request *request = claimed(claims, indices ? indices[i] : i);
        if (!request)
            continue;
        if (request->kind <= PSC_MATCHED_RECEIVE)
            complete_message(call, request, statuses, i, count == 1);
        else
            complete_other(call, request);
        psc_request_retire(request);
    }
    psc_unlock();
}

void psc_claims_abandon(struct psc_claims claims, int count, const void *requests)
{
    psc_lock();
    for (int i = 0; i < count; i++) {
        struct psc_request *request = claimed(claims, i);
        if (request && request->handle != psc_handle_at(requests, (size_t)i)) {
            psc_order_withdraw(request);
            request->persistent = false;
            psc_request_retire(request);
        }
    }
    psc_unlock();
}

void psc_after_start(struct psc_call *call, const struct psc_args *args)
{
    psc_lock();
    for (int i = 0; args->claims && i < args->n; i++) {
        struct psc_request *request = (struct psc_request *)args->claims[i];
        if (!request || !request->persistent)
            continue;
        psc_request_rename(request, psc_handle_at(args->requests, (size_t)i));
        psc_order_withdraw(request);
        if (request->kind <= PSC_RECEIVE) {
            psc_message_start(call, request);
            continue;
        }
        request->active = true;
        if (request->bytes)
            psc_call_transferred(call, request->bytes);
        if (request->kind == PSC_COLLECTIVE)
            psc_collective_restart(call, request);
    }
    psc_unlock();
}

static struct psc_request *named(const struct psc_args *args)
{
    return args->requests ? psc_map_get(&psc_requests, psc_handle_at(args->requests, 0)) : NULL;
}

void psc_before_cancel(const struct psc_call *call, const struct psc_args *args)
{
    (void)call;
    psc_lock();
    struct psc_request *request = named(args);
    if (request && request->active && request->kind <= PSC_RECEIVE)
        request->cancelling = true;
    psc_unlock();
}

void psc_before_forget_request(const struct psc_args *args)
{
    psc_lock();
    struct psc_request *request = named(args);
    if (request) {
        /* Nobody will see the outcome. Cancelling a receive mostly works, and a send hardly ever.
         */
        if (request->cancelling && request->kind == PSC_RECEIVE)
            psc_order_cancel(request);
        psc_order_withdraw(request);
        request->persistent = false;
        psc_request_retire(request);
    }
    psc_unlock();
}

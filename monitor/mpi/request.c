#include "monitor/mpi/request.h"

#include "monitor/core/ring.h"
#include "monitor/mpi/order.h"

struct psc_map psc_requests;
static struct psc_request *spare;

struct psc_request *psc_request_create(enum psc_request_kind kind, uint64_t bytes)
{
    struct psc_request *request = spare;

    if (request)
        spare = request->next;
    else
        request = psc_allocate(sizeof *request);
    if (!request)
        return NULL;
    /* Whoever starts the request sets the rest. */
    request->handle = 0;
    request->kind = (uint8_t)kind;
    request->bytes = bytes;
    request->persistent = request->active = request->cancelling = request->no_status = false;
    request->queued = request->doubtful = request->completed = false;
    return request;
}

void psc_request_destroy(struct psc_request *request)
{
    request->next = spare;
    spare = request;
}

struct psc_request *psc_request_register(psc_handle handle, enum psc_request_kind kind,
                                         uint64_t bytes)
{
    struct psc_request *old = psc_map_get(&psc_requests, handle);

    /* It ended where we could not see it. With threads, its own may be just about to tell us. */
    if (PSC_UNLIKELY(old) && !psc_the_lock.needed) {
        psc_request_unregister(old);
        psc_order_withdraw(old);
        psc_request_destroy(old);
    }
    if (psc_request_is_done(handle))
        return NULL;
    struct psc_request *request = psc_request_create(kind, bytes);
    if (!request)
        return NULL;
    request->handle = handle;
    if (psc_map_put(&psc_requests, handle, request))
        return request;
    psc_request_destroy(request);
    return NULL;
}

void psc_request_unregister(struct psc_request *request)
{
    if (!psc_the_lock.needed || psc_map_get(&psc_requests, request->handle) == request)
        psc_map_remove(&psc_requests, request->handle);
}

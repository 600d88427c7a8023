#include "monitor/mpi/request.h"

#include "monitor/core/ring.h"
#include "monitor/mpi/order.h"

struct psc_map psc_requests;
static struct psc_request *spare;

struct psc_request *psc_request_create(void)
{
    struct psc_request *request = spare;

    if (request)
        spare = request->next;
    return request ? request : psc_allocate(sizeof *request);
}

void psc_request_destroy(struct psc_request *request)
{
    request->next = spare;
    spare = request;
}

struct psc_request *psc_request_add(psc_handle handle, struct psc_request *old)
{
    /* It ended where we could not see it. With threads, its own may be just about to tell us. */
    if (old && !psc_the_lock.needed) {
        psc_order_withdraw(old);
        return old;
    }
    struct psc_request *request = psc_request_is_done(handle) ? NULL : psc_request_create();
    if (!request)
        return NULL;
    request->handle = handle;
    if (psc_map_put(&psc_requests, handle, request))
        return request;
    psc_request_destroy(request);
    return NULL;
}

/* The handle may have passed to another thread's request. */
static void unlist(const struct psc_request *request)
{
    if (psc_map_get(&psc_requests, request->handle) == request)
        psc_map_remove(&psc_requests, request->handle);
}

void psc_request_rename(struct psc_request *request, psc_handle handle)
{
    if (handle == request->handle)
        return;
    struct psc_request *kept = psc_the_lock.needed ? NULL : psc_map_get(&psc_requests, handle);
    if (kept && !kept->active && !kept->persistent)
        psc_request_remove(kept);
    unlist(request);
    request->handle = handle;
    psc_map_put(&psc_requests, handle, request);
}

void psc_request_remove(struct psc_request *request)
{
    unlist(request);
    psc_request_destroy(request);
}

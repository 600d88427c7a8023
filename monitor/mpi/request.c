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

void psc_request_remove(struct psc_request *request)
{
    /* The handle may have passed to another thread's request. */
    if (psc_map_get(&psc_requests, request->handle) == request)
        psc_map_remove(&psc_requests, request->handle);
    psc_request_destroy(request);
}

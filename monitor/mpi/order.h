/* Numbers receives in the order in which MPI matches them, which is the order of posting.
 * What a wildcard matched is known only when it completes, so it waits in a queue, and so does
 * each later receive that it might have robbed. All of this needs the lock. */
#ifndef PSC_MONITOR_MPI_ORDER_H
#define PSC_MONITOR_MPI_ORDER_H

#include "monitor/mpi/request.h"

PSC_SHARED struct psc_request *psc_order_queue;

static inline bool psc_is_wildcard(const struct psc_envelope *envelope)
{
    return envelope->rank == psc_mpi.abi.any_source || envelope->tag == psc_mpi.abi.any_tag;
}

/* Whether a queued receive could take such a message. */
bool psc_order_contests(struct psc_envelope envelope);

void psc_order_enqueue(struct psc_request *request);

/* Numbers a receive that was just posted, or queues it. */
static inline void psc_order_post(struct psc_request *request)
{
    if (psc_is_wildcard(&request->envelope) ||
        (PSC_UNLIKELY(psc_order_queue) && psc_order_contests(request->envelope)))
        psc_order_enqueue(request);
    else
        request->number = psc_number_take(&request->envelope, PSC_INCOMING, request->posted);
}

/* Numbers the queued receives that can be numbered by now. */
void psc_order_advance(void);

/* For a receive that `call` has completed but that is still queued: leaves a copy in its place.
 * If it was a long call's only partner, the copy logs the wait once its number is known. */
void psc_order_leave(struct psc_request *request, struct psc_call *call, bool only_partner);

/* The request ends, and we do not learn what it matched. */
void psc_order_withdraw(struct psc_request *request);

/* The request matched nothing: the number passes to the next. */
void psc_order_cancel(struct psc_request *request);

#endif

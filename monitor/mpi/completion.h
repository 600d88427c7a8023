/* The hooks of calls that start, test, complete or free requests. */
#ifndef PSC_MONITOR_MPI_COMPLETION_H
#define PSC_MONITOR_MPI_COMPLETION_H

#include "monitor/mpi/request.h"

struct psc_claims {
    const psc_handle *items;
    bool resolved;
};

static inline void psc_watch_add(struct psc_watch *watch, const struct psc_request *request)
{
    if (request && request->active && watch->awaited_count < PSC_MAX_AWAITED &&
        (request->kind <= PSC_RECEIVE || request->kind == PSC_COLLECTIVE))
        watch->awaited[watch->awaited_count++] =
            (struct psc_awaited){(uint32_t)request->envelope.comm, request->posted_rank};
}

/* Replaces each handle by its struct psc_request, or 0, and announces them. */
static inline void psc_claims_resolve(struct psc_watch *watch, psc_handle *items, int count)
{
    watch->awaited_count = 0;
    psc_lock();
    for (int i = 0; i < count; i++) {
        struct psc_request *request = psc_map_get(&psc_requests, items[i]);
        items[i] = (psc_handle)request;
        psc_watch_add(watch, request);
    }
    psc_unlock();
}

/* Says whom the requests are for, in case they never complete. */
void psc_claims_announce(struct psc_watch *watch, const psc_handle *handles, int count);

/* In a tight loop, once in this many polls is soon enough for that. */
enum {
    PSC_POLLS_PER_ANNOUNCEMENT = 1024
};

/* Completes `count` requests: those at `indices`, or the first ones. */
void psc_claims_complete(struct psc_call *call, struct psc_claims claims, int count,
                         const int *indices, const void *statuses);

/* After an error, forgets those requests whose handles MPI has taken back. */
void psc_claims_abandon(struct psc_claims claims, int count, const void *requests);

/* Completing a request wipes its handle, so the handles are saved first. With threads, another
 * may be given the same handle before we look it up, so that is done first too, as it is where all
 * will be looked up anyway. */
static inline void psc_before_completion(const struct psc_call *call, struct psc_args *args)
{
    size_t count = args->n > 0 && args->requests ? (size_t)args->n : 0;
    size_t each = sizeof(psc_handle) + (args->many_statuses ? psc_mpi.abi.status_size : 0);
    psc_handle *claims = psc_thread_scratch(call->thread, count * each);

    if (PSC_UNLIKELY(!claims || !count))
        return;
    for (size_t i = 0; i < count; i++)
        claims[i] = psc_handle_at(args->requests, i);
    bool blocks = call->family != PSC_FAMILY_POLL;
    bool takes_all = blocks && !args->one_index && !args->has_outcount;
    args->claims = claims;
    args->resolved = takes_all || PSC_UNLIKELY(psc_the_lock.needed);
    if (args->resolved)
        psc_claims_resolve(call->thread->watch, claims, args->n);
    else if (blocks || PSC_UNLIKELY(call->slot->count % PSC_POLLS_PER_ANNOUNCEMENT == 1 ||
                                    call->thread->spin.gap > psc_process.long_ticks))
        psc_claims_announce(call->thread->watch, claims, args->n);
    if (args->many_statuses && args->statuses == psc_mpi.abi.statuses_ignore)
        args->statuses = claims + count;
    else if (!args->many_statuses && args->statuses == psc_mpi.abi.status_ignore)
        args->statuses = call->thread->status;
}

static inline void psc_after_completion(struct psc_call *call, const struct psc_args *args)
{
    int count = args->has_outcount ? *args->outcount : args->n;

    if (PSC_UNLIKELY(!args->claims))
        return;
    /* MPI_UNDEFINED is negative. */
    if (args->one_index)
        count = *args->indices >= 0;
    if (count > 0)
        psc_claims_complete(call, (struct psc_claims){args->claims, args->resolved}, count,
                            args->indices, args->statuses);
}

static inline void psc_after_failed_completion(const struct psc_call *call,
                                               const struct psc_args *args)
{
    (void)call;
    if (args->claims)
        psc_claims_abandon((struct psc_claims){args->claims, args->resolved}, args->n,
                           args->requests);
}

/* Its requests are resolved beforehand too: Open MPI gives a buffered send a new handle. */
void psc_after_start(struct psc_call *call, const struct psc_args *args);
void psc_before_cancel(const struct psc_call *call, const struct psc_args *args);
void psc_before_forget_request(const struct psc_args *args);

#endif

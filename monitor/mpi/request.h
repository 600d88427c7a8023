/* What the monitor remembers of a request, and the table of them. All of it needs the lock. */
#ifndef PSC_MONITOR_MPI_REQUEST_H
#define PSC_MONITOR_MPI_REQUEST_H

#include "monitor/mpi/messages.h"

enum psc_request_kind {
    PSC_SEND,
    PSC_RECEIVE,
    PSC_MATCHED_RECEIVE, /* of a message that a probe has numbered */
    PSC_COLLECTIVE,
    PSC_TRANSFER, /* one-sided, file or partitioned */
};

/* This rank's part in one collective call. */
struct psc_share {
    uint64_t id; /* 0 if the communicator is not known */
    uint32_t members, position, reach;
    uint8_t partner;
    bool bystander; /* beside the root of an intercommunicator */
    uint8_t rarity;
};

struct psc_request {
    psc_handle handle;
    uint8_t kind;
    uint8_t partner; /* of a transfer; PSC_PARTNERS if there is none to tell */
    bool persistent, active, cancelling;
    bool no_status; /* MPICH leaves it unset after MPI_Isendrecv */
    bool queued;    /* has no number yet: see order.h */
    bool doubtful;  /* a later receive may have taken its number */
    bool completed; /* and stays only to be numbered */
    uint64_t bytes, posted;
    struct psc_slot *slot;        /* where it was started */
    struct psc_envelope envelope; /* wildcards are filled in on completion */
    int posted_rank, posted_tag;
    struct psc_request *next;  /* in the queue, or among the spare ones */
    struct psc_request **link; /* what points to it in the queue */
    union {
        struct psc_number number;
        struct psc_record wait; /* of a completed receive in the queue; flags 0 if there is none */
        struct {
            struct psc_share share;
            uint64_t first_id, starts;
            struct psc_pace pace;
        };
    };
};

PSC_SHARED struct psc_map psc_requests;

/* Such a handle is shared by all sends that were complete at once, so it names none of them. */
static inline bool psc_request_is_done(psc_handle handle)
{
    return (handle & psc_mpi.abi.done_mask) == psc_mpi.abi.done_request;
}

/* One that is in no table and has nothing set, or NULL. */
struct psc_request *psc_request_create(void);
void psc_request_destroy(struct psc_request *request);

/* `old` is what the table has for the handle, or NULL. */
struct psc_request *psc_request_add(psc_handle handle, struct psc_request *old);
void psc_request_remove(struct psc_request *request);
void psc_request_rename(struct psc_request *request, psc_handle handle);

/* MPI hands out the same few handles again and again, so this many entries are kept for it. With
 * threads none is: a new request could take one that another thread has just looked up. */
enum {
    PSC_KEPT_REQUESTS = 256
};

/* For the handle that a call returned; NULL if that is done. Whoever starts it sets the rest. */
static inline struct psc_request *psc_request_register(psc_handle handle,
                                                       enum psc_request_kind kind, uint64_t bytes)
{
    struct psc_request *request = psc_map_get(&psc_requests, handle);

    if (PSC_UNLIKELY(!request || request->active || psc_the_lock.needed))
        request = psc_request_add(handle, request);
    if (PSC_UNLIKELY(!request))
        return NULL;
    request->kind = (uint8_t)kind;
    request->bytes = bytes;
    request->persistent = request->active = request->cancelling = request->no_status = false;
    request->queued = request->doubtful = request->completed = false;
    return request;
}

/* The operation is over, and so is the request unless it is persistent. */
static inline void psc_request_retire(struct psc_request *request)
{
    request->active = request->cancelling = false;
    if (PSC_UNLIKELY(psc_the_lock.needed || psc_requests.count > PSC_KEPT_REQUESTS) &&
        !request->persistent)
        psc_request_remove(request);
}

#endif

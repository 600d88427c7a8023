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
    uint32_t members, position;
    uint8_t partner;
    bool awaited, awaits, sampled;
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

/* One that is in no table, or NULL. */
struct psc_request *psc_request_create(enum psc_request_kind kind, uint64_t bytes);
void psc_request_destroy(struct psc_request *request);

/* The same, under the handle that a call returned; NULL if that one is done. */
struct psc_request *psc_request_register(psc_handle handle, enum psc_request_kind kind,
                                         uint64_t bytes);

/* Takes it out of the table, if the handle has not passed to another. */
void psc_request_unregister(struct psc_request *request);

#endif

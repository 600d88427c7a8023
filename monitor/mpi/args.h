/* The arguments of an MPI call that the monitor looks at. calls.txt says which a function has;
 * the others are 0. */
#ifndef PSC_MONITOR_MPI_ARGS_H
#define PSC_MONITOR_MPI_ARGS_H

#include "monitor/core/call.h"
#include "monitor/mpi/library.h"

enum psc_form {
    PSC_BLOCKING,
    PSC_NONBLOCKING,
    PSC_PERSISTENT,
};

enum psc_direction {
    PSC_OUTGOING,
    PSC_INCOMING,
};

/* A message's place in its stream: see messages.h. */
struct psc_number {
    struct psc_peer *peer; /* NULL if the message has no number */
    uint64_t *bucket;
    uint64_t step;  /* what the message adds to its bucket */
    uint64_t value; /* the bucket with the message */
    enum psc_direction direction;
};

struct psc_side {
    const void *buffer;
    int64_t count;
    const void *counts; /* of int64_t if the call is wide, else of int */
    psc_handle type;
    const void *types;
    int rank, tag;
};

struct psc_args {
    enum psc_form form;
    bool wide, many_statuses, one_index, has_flag, has_outcount;
    struct psc_side send, recv;
    psc_handle comm; /* or window, or file */
    psc_handle group;
    int root;
    void *object; /* where the handle is that the call makes or frees */
    int n;        /* requests, or partitions; 1 if the function has no such argument */
    void *requests;
    void *statuses; /* a hook may put ours in the place of an ignored one */
    const int *flag, *outcount, *indices;
    /* The requests as they were before the call, or NULL: handles or, if resolved, entries. */
    const psc_handle *claims;
    bool resolved;
    struct psc_number early; /* of a receive that was numbered before the call */
};

enum psc_outcome {
    PSC_DONE,
    PSC_NOT_YET, /* a poll found nothing */
    PSC_FAILED,
};

static inline enum psc_outcome psc_outcome_of(const struct psc_args *args, int result)
{
    int error_class = 0;

    /* A message that was cut short has arrived all the same, and must keep its number. */
    if (PSC_UNLIKELY(result))
        return args->statuses && !args->requests && !args->has_flag &&
                       psc_mpi.Error_class(result, &error_class) == 0 &&
                       error_class == psc_mpi.abi.truncated
                   ? PSC_DONE
                   : PSC_FAILED;
    if ((args->has_flag && !*args->flag) || (args->has_outcount && !*args->outcount))
        return PSC_NOT_YET;
    return PSC_DONE;
}

#endif

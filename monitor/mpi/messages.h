/* Numbers messages, so that sender and receiver give one the same id without telling each other.
 *
 * Each peer has a fixed set of buckets for each direction, chosen by communicator and tag. A bucket
 * holds the count of its messages and the sum of their keys. Two ends with equal buckets have seen
 * the same keys equally often, so they mean the same message; if keys that share a bucket are
 * received out of order, the ids differ and nothing is matched. All of this needs the lock. */
#ifndef PSC_MONITOR_MPI_MESSAGES_H
#define PSC_MONITOR_MPI_MESSAGES_H

#include "monitor/mpi/comms.h"

enum psc_direction {
    PSC_OUTGOING,
    PSC_INCOMING,
};

enum {
    PSC_BUCKET_BITS = 7,
    PSC_ORDINAL_BITS = 24,
};

struct psc_peer {
    uint32_t rank; /* in the world */
    struct psc_pace pace[2];
    uint64_t buckets[2][1 << PSC_BUCKET_BITS];
};

struct psc_envelope {
    psc_handle comm;
    uint64_t comm_id; /* 0 if the communicator is not known */
    uint64_t members;
    int rank, tag;
    struct psc_peer *peer; /* NULL if the message cannot be numbered, or not yet */
};

struct psc_number {
    struct psc_peer *peer; /* NULL if the message has no number */
    uint64_t *bucket;
    uint64_t step;  /* what the message adds to its bucket */
    uint64_t value; /* the bucket with the message */
    enum psc_direction direction;
};

PSC_SHARED struct psc_map psc_peers_by_address;

struct psc_peer *psc_peer_learn(const struct psc_envelope *envelope, uint64_t address);

/* Finds the peer, which a wildcard has not. Lets go of the lock if it has to ask MPI. */
static inline void psc_envelope_address(struct psc_envelope *envelope)
{
    uint64_t address = envelope->members + (uint64_t)envelope->rank;

    if (PSC_UNLIKELY(envelope->rank < 0 || !envelope->comm_id))
        return;
    envelope->peer = psc_map_get(&psc_peers_by_address, address);
    if (PSC_UNLIKELY(!envelope->peer))
        envelope->peer = psc_peer_learn(envelope, address);
}

/* May let go of the lock. */
static inline struct psc_envelope psc_envelope(psc_handle handle, int rank, int tag)
{
    const struct psc_comm *comm = psc_comm_find(handle);
    struct psc_envelope envelope = {
        handle, comm ? comm->id : 0, comm ? comm->members : 0, rank, tag, NULL};

    psc_envelope_address(&envelope);
    return envelope;
}

/* The number that the next such message would get. */
static inline struct psc_number psc_number_peek(const struct psc_envelope *envelope,
                                                enum psc_direction direction)
{
    struct psc_number number = {.peer = envelope->peer, .direction = direction};

    if (PSC_UNLIKELY(!number.peer))
        return number;
    uint64_t key = envelope->comm_id + (uint64_t)envelope->tag;
    number.bucket = &number.peer->buckets[direction][psc_spread(key, PSC_BUCKET_BITS)];
    number.step = psc_hash(0, key) << PSC_ORDINAL_BITS | 1;
    number.value = *number.bucket + number.step;
    return number;
}

static inline uint64_t psc_ordinal(uint64_t bucket)
{
    return bucket & ((UINT64_C(1) << PSC_ORDINAL_BITS) - 1);
}

static inline bool psc_number_is_sampled(const struct psc_number *number)
{
    return psc_is_sampled(psc_ordinal(number->value));
}

void psc_number_mark(const struct psc_number *number, uint64_t posted);

/* Numbers a message that was sent, or whose receive was posted, at `posted`. */
static inline struct psc_number psc_number_take(const struct psc_envelope *envelope,
                                                enum psc_direction direction, uint64_t posted)
{
    struct psc_number number = psc_number_peek(envelope, direction);

    if (PSC_UNLIKELY(!number.peer))
        return number;
    *number.bucket = number.value;
    if (PSC_UNLIKELY(psc_pace_admits(&number.peer->pace[direction], posted) ||
                     psc_number_is_sampled(&number)))
        psc_number_mark(&number, posted);
    return number;
}

/* The id of the mark that the other end leaves. Needs no lock. */
uint64_t psc_number_awaited(const struct psc_number *number);

/* The call may have waited for the other end. Needs no lock. */
void psc_number_await_as(const struct psc_number *number, struct psc_call *call,
                         enum psc_partner partner);

static inline void psc_number_await(const struct psc_number *number, struct psc_call *call)
{
    if (psc_call_could_wait(call))
        psc_number_await_as(number, call,
                            number->direction == PSC_INCOMING ? PSC_PARTNER_SENDER
                                                              : PSC_PARTNER_RECEIVER);
}

#endif

/* Numbers messages, so that sender and receiver give one the same id without telling each other.
 *
 * Each peer has a fixed set of buckets for each direction, chosen by communicator and tag. A bucket
 * holds the count of its messages and the sum of their keys. Two ends with equal buckets have seen
 * the same keys equally often, so they mean the same message; if keys that share a bucket are
 * received out of order, the ids differ and nothing is matched. All of this needs the lock. */
#ifndef PSC_MONITOR_MPI_MESSAGES_H
#define PSC_MONITOR_MPI_MESSAGES_H

#include "monitor/core/ring.h"
#include "monitor/mpi/comms.h"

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
    int rank, tag;
    struct psc_peer *peer; /* NULL if the message cannot be numbered, or not yet */
};

/* Envelopes without their tags, by a hash of communicator and rank. */
enum {
    PSC_RECENT_BITS = 8
};
PSC_SHARED struct psc_envelope psc_recent_envelopes[1 << PSC_RECENT_BITS];

void psc_envelope_learn(struct psc_envelope *entry, psc_handle comm, int rank);
void psc_envelopes_forget(psc_handle comm);

/* A receive that was posted so has taken a message, and we do not know which. No stream that it
 * can have come from is matched any more, as all its later numbers would be off by one. */
void psc_streams_spoil(const struct psc_envelope *posted);

/* NULL beyond the limit on peers. */
struct psc_peer *psc_peer_of(int world_rank);

static inline struct psc_envelope *psc_recent_entry(psc_handle comm, int rank)
{
    return &psc_recent_envelopes[psc_spread(comm + (uint64_t)rank, PSC_RECENT_BITS)];
}

/* Whether psc_envelope would answer without asking MPI, which arguments must have passed first. */
static inline bool psc_envelope_is_recent(psc_handle comm, int rank)
{
    return psc_recent_entry(comm, rank)->comm == comm && psc_recent_entry(comm, rank)->rank == rank;
}

/* A wildcard has no peer. Lets go of the lock if it has to ask MPI. */
static inline struct psc_envelope psc_envelope(psc_handle comm, int rank, int tag)
{
    struct psc_envelope *entry = psc_recent_entry(comm, rank);

    if (PSC_UNLIKELY(!psc_envelope_is_recent(comm, rank)))
        psc_envelope_learn(entry, comm, rank);
    return (struct psc_envelope){comm, entry->comm_id, rank, tag, entry->peer};
}

static inline size_t psc_bucket_index(const struct psc_envelope *envelope)
{
    return psc_spread(envelope->comm_id + (uint64_t)envelope->tag, PSC_BUCKET_BITS);
}

/* The number that the next such message would get. */
static inline struct psc_number psc_number_peek(const struct psc_envelope *envelope,
                                                enum psc_direction direction)
{
    struct psc_number number = {.peer = envelope->peer, .direction = direction};

    if (PSC_UNLIKELY(!number.peer))
        return number;
    uint64_t key = (envelope->comm_id + (uint64_t)envelope->tag) * PSC_GOLDEN;
    number.bucket = &number.peer->buckets[direction][psc_bucket_index(envelope)];
    /* Folded, so that tags with the same sum do not have the same sum of steps. */
    number.step = ((key ^ key >> 29) * PSC_GOLDEN) >> PSC_ORDINAL_BITS << PSC_ORDINAL_BITS | 1;
    number.value = *number.bucket + number.step;
    return number;
}

static inline uint64_t psc_ordinal(uint64_t bucket)
{
    return bucket & ((UINT64_C(1) << PSC_ORDINAL_BITS) - 1);
}

static inline uint8_t psc_number_rarity(const struct psc_number *number)
{
    return psc_rarity(psc_ordinal(number->value));
}

/* The id of our own end's mark. The other end's differs in the lowest bit. */
static inline uint64_t psc_number_id(const struct psc_number *number)
{
    uint64_t self = (uint64_t)psc_mpi.rank;
    uint64_t peer = number->peer->rank;
    uint64_t pair = number->direction == PSC_OUTGOING ? self << 32 | peer : peer << 32 | self;

    return (psc_hash(pair ^ number->step, number->value) & ~UINT64_C(1)) | number->direction;
}

/* Numbers a message that was sent, or whose receive was posted, at `posted`. */
static inline struct psc_number psc_number_take(const struct psc_envelope *envelope,
                                                enum psc_direction direction, uint64_t posted)
{
    struct psc_number number = psc_number_peek(envelope, direction);

    if (PSC_UNLIKELY(!number.peer))
        return number;
    *number.bucket = number.value;
    if (PSC_UNLIKELY(psc_pace_admits(&number.peer->pace[direction], posted) ||
                     psc_number_rarity(&number)))
        psc_ring_write(&(struct psc_record){.id = psc_number_id(&number),
                                            .enter = posted,
                                            .peer = number.peer->rank,
                                            .slot = psc_thread_slot_index()},
                       1);
    return number;
}

/* The call may have waited for the other end. Needs no lock. */
static inline void psc_number_await_as(const struct psc_number *number, struct psc_call *call,
                                       enum psc_partner partner)
{
    if (!psc_call_could_wait(call))
        return;
    if (number->peer)
        psc_call_add_partner(call, partner, psc_number_id(number) ^ 1, number->peer->rank,
                             psc_number_rarity(number));
    else
        psc_call_add_partner(call, partner, 0, 0, 0);
}

static inline void psc_number_await(const struct psc_number *number, struct psc_call *call)
{
    psc_number_await_as(number, call,
                        number->direction == PSC_INCOMING ? PSC_PARTNER_SENDER
                                                          : PSC_PARTNER_RECEIVER);
}

#endif

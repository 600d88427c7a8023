#include "monitor/mpi/messages.h"

#include "monitor/core/ring.h"

#include <stdlib.h>

enum {
    MAX_PEERS = 1024,
    MAX_ADDRESSES = 8192,
};

/* An address is a communicator's `members` plus a rank in it. */
struct psc_map psc_peers_by_address;
static struct psc_map peers_by_world_rank;

static int world_rank_of(const struct psc_envelope *envelope)
{
    int world_rank = psc_mpi.abi.undefined;

    if (envelope->members == PSC_WORLD_MEMBERS)
        return envelope->rank;
    /* A communicator may be freed while a receive on it is pending. */
    const struct psc_comm *comm = psc_comm_find(envelope->comm);
    if (!comm || comm->id != envelope->comm_id)
        return world_rank;
    bool remote = comm->inter;
    psc_unlock();
    psc_comm_world_ranks(envelope->comm, remote, 1, &envelope->rank, &world_rank);
    psc_lock();
    return world_rank;
}

static struct psc_peer *find_peer(int world_rank)
{
    struct psc_peer *peer = psc_map_get(&peers_by_world_rank, (uint64_t)world_rank + 1);

    if (peer)
        return peer;
    peer = peers_by_world_rank.count < MAX_PEERS ? psc_allocate(sizeof *peer) : NULL;
    if (!peer || !psc_map_put(&peers_by_world_rank, (uint64_t)world_rank + 1, peer)) {
        free(peer);
        return NULL;
    }
    peer->rank = (uint32_t)world_rank;
    return peer;
}

struct psc_peer *psc_peer_learn(const struct psc_envelope *envelope, uint64_t address)
{
    /* With the table full, translating would be paid for on every message to a further peer. */
    if (peers_by_world_rank.count == MAX_PEERS && envelope->members != PSC_WORLD_MEMBERS)
        return NULL;
    int world_rank = world_rank_of(envelope);
    struct psc_peer *peer = world_rank >= 0 ? find_peer(world_rank) : NULL;

    /* Addresses in freed communicators pile up; those still in use are soon learnt again. */
    if (psc_peers_by_address.count == MAX_ADDRESSES) {
        free(psc_peers_by_address.entries);
        psc_peers_by_address = (struct psc_map){0};
    }
    if (peer)
        psc_map_put(&psc_peers_by_address, address, peer);
    return peer;
}

/* The two ends' marks differ in the lowest bit. */
static uint64_t own_id(const struct psc_number *number)
{
    uint64_t self = (uint64_t)psc_mpi.rank;
    uint64_t peer = number->peer->rank;
    uint64_t pair = number->direction == PSC_OUTGOING ? self << 32 | peer : peer << 32 | self;

    return (psc_hash(psc_hash(pair, number->step), number->value) & ~UINT64_C(1)) |
           number->direction;
}

uint64_t psc_number_awaited(const struct psc_number *number)
{
    return number->peer ? own_id(number) ^ 1 : 0;
}

void psc_number_mark(const struct psc_number *number, uint64_t posted)
{
    psc_ring_write(
        &(struct psc_record){.id = own_id(number), .enter = posted, .peer = number->peer->rank}, 1);
}

void psc_number_await_as(const struct psc_number *number, struct psc_call *call,
                         enum psc_partner partner)
{
    psc_call_add_partner(call, partner, psc_number_awaited(number),
                         number->peer ? number->peer->rank : 0, psc_number_is_sampled(number));
}

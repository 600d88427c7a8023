#include "monitor/mpi/messages.h"

#include <stdlib.h>

enum {
    MAX_PEERS = 1024,
    MAX_ADDRESSES = 8192,
};

struct psc_envelope psc_recent_envelopes[1 << PSC_RECENT_BITS];

static struct psc_map peers_by_world_rank;
/* An address is a communicator's `members` plus a rank in it. */
static struct psc_map peers_by_address;

/* What the incoming buckets of a new peer start from. */
static struct psc_peer unborn;

struct psc_peer *psc_peer_of(int world_rank)
{
    uint64_t key = (uint64_t)world_rank + 1;
    struct psc_peer *peer = psc_map_get(&peers_by_world_rank, key);

    if (peer || world_rank < 0)
        return peer;
    peer = peers_by_world_rank.count < MAX_PEERS ? psc_allocate(sizeof *peer) : NULL;
    if (!peer || !psc_map_put(&peers_by_world_rank, key, peer)) {
        free(peer);
        return NULL;
    }
    *peer = unborn;
    peer->rank = (uint32_t)world_rank;
    return peer;
}

static struct psc_peer *peer_in(psc_handle handle, const struct psc_comm *comm, int rank)
{
    uint64_t address = comm->members + (uint64_t)rank;
    struct psc_peer *peer = psc_map_get(&peers_by_address, address);
    int world_rank = psc_mpi.abi.undefined;
    bool remote = comm->inter;

    if (comm->members == PSC_WORLD_MEMBERS)
        return psc_peer_of(rank);
    /* With the table full, translating would be paid for on every message to a further peer. */
    if (peer || peers_by_world_rank.count == MAX_PEERS)
        return peer;
    psc_question_begin();
    /* The handle may have been freed and given to a smaller communicator since the call began. */
    if (rank < psc_ask(remote ? psc_mpi.Comm_remote_size : psc_mpi.Comm_size, handle))
        psc_comm_world_ranks(handle, remote, 1, &rank, &world_rank);
    psc_question_end();
    /* Addresses in freed communicators pile up; those still in use are soon learnt again. */
    if (peers_by_address.count == MAX_ADDRESSES) {
        free(peers_by_address.entries);
        peers_by_address = (struct psc_map){0};
    }
    peer = psc_peer_of(world_rank);
    if (peer)
        psc_map_put(&peers_by_address, address, peer);
    return peer;
}

void psc_envelope_learn(struct psc_envelope *entry, psc_handle comm, int rank)
{
    const struct psc_comm *known = psc_comm_find(comm);
    struct psc_envelope envelope = {.comm = comm, .comm_id = known ? known->id : 0, .rank = rank};

    if (known && rank >= 0)
        envelope.peer = peer_in(comm, known, rank);
    *entry = envelope;
}

void psc_envelopes_forget(psc_handle comm)
{
    for (size_t i = 0; i < 1 << PSC_RECENT_BITS; i++)
        if (psc_recent_envelopes[i].comm == comm)
            psc_recent_envelopes[i] = (struct psc_envelope){0};
}

static void spoil_peer(struct psc_peer *peer, const struct psc_envelope *posted)
{
    for (size_t i = 0; peer && i < 1 << PSC_BUCKET_BITS; i++)
        if (posted->tag == psc_mpi.abi.any_tag || i == psc_bucket_index(posted))
            peer->buckets[PSC_INCOMING][i] += PSC_GOLDEN << PSC_ORDINAL_BITS;
}

void psc_streams_spoil(const struct psc_envelope *posted)
{
    if (posted->peer) {
        spoil_peer(posted->peer, posted);
        return;
    }
    spoil_peer(&unborn, posted);
    for (size_t i = 0; peers_by_world_rank.entries && i <= peers_by_world_rank.mask; i++)
        spoil_peer(peers_by_world_rank.entries[i].value, posted);
}

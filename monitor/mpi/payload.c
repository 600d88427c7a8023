#include "monitor/mpi/payload.h"

static uint64_t piece(const struct psc_call *call, const struct psc_args *args,
                      const struct psc_side *side, int index)
{
    int64_t count = side->count;

    if (side->counts)
        count = args->wide ? ((const int64_t *)side->counts)[index]
                           : ((const int *)side->counts)[index];
    if (count <= 0)
        return 0;
    return psc_bytes(call, count,
                     side->types ? psc_handle_at(side->types, (size_t)index) : side->type);
}

static uint64_t pieces(const struct psc_call *call, const struct psc_args *args,
                       const struct psc_side *side, int count)
{
    uint64_t bytes = 0;

    if (!side->counts)
        return count > 0 ? (uint64_t)count * piece(call, args, side, 0) : 0;
    for (int i = 0; i < count; i++)
        bytes += piece(call, args, side, i);
    return bytes;
}

static int peer_count(psc_handle comm)
{
    bool inter = psc_ask(psc_mpi.Comm_test_inter, comm);

    return psc_ask(inter ? psc_mpi.Comm_remote_size : psc_mpi.Comm_size, comm);
}

/* Each rank has one piece on its `own` side, and the root has all of them on the other. */
static uint64_t rooted(const struct psc_call *call, const struct psc_args *args,
                       const struct psc_side *own, const struct psc_side *all)
{
    if (args->root == psc_mpi.abi.root)
        return pieces(call, args, all, peer_count(args->comm));
    if (own->buffer == psc_mpi.abi.in_place)
        return piece(call, args, all, psc_ask(psc_mpi.Comm_rank, args->comm));
    return piece(call, args, own, 0);
}

uint64_t psc_payload_gather(const struct psc_call *call, const struct psc_args *args)
{
    return rooted(call, args, &args->send, &args->recv);
}

uint64_t psc_payload_scatter(const struct psc_call *call, const struct psc_args *args)
{
    return rooted(call, args, &args->recv, &args->send);
}

uint64_t psc_payload_alltoall(const struct psc_call *call, const struct psc_args *args)
{
    bool in_place = args->send.buffer == psc_mpi.abi.in_place;

    return pieces(call, args, in_place ? &args->recv : &args->send, peer_count(args->comm));
}

uint64_t psc_payload_reduce_scatter(const struct psc_call *call, const struct psc_args *args)
{
    return pieces(call, args, &args->send, psc_ask(psc_mpi.Comm_size, args->comm));
}

static int destination_count(psc_handle comm)
{
    int topology = psc_ask(psc_mpi.Topo_test, comm);
    int count = 0;
    int unused = 0;

    if (topology == psc_mpi.abi.cartesian)
        count = 2 * psc_ask(psc_mpi.Cartdim_get, comm);
    else if (topology == psc_mpi.abi.graph)
        psc_mpi.Graph_neighbors_count(comm, psc_ask(psc_mpi.Comm_rank, comm), &count);
    else if (topology != psc_mpi.abi.undefined)
        psc_mpi.Dist_graph_neighbors_count(comm, &unused, &count, &unused);
    return count;
}

uint64_t psc_payload_neighbor_gather(const struct psc_call *call, const struct psc_args *args)
{
    return pieces(call, args, &args->send, destination_count(args->comm) > 0);
}

uint64_t psc_payload_neighbor_alltoall(const struct psc_call *call, const struct psc_args *args)
{
    return pieces(call, args, &args->send, destination_count(args->comm));
}

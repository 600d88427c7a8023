/* Every collective in every form, on three ranks: with two, a rank's own piece sent and received
 * could not be told from all that it sends. */
#include "tests/programs/guest/ledger.h"

#include <string.h>
#include <sys/mman.h>

#define WORLD MPI_COMM_WORLD
#define NO_TYPE MPI_DATATYPE_NULL
enum {
    RANKS = 3,
    ROOT = 1,
    PIECE = 5,
    ROOM = RANKS * PIECE,
    IGNORED_COUNT = 12345
};

enum form {
    BLOCKING,
    IMMEDIATE,
    PERSISTENT
};

static enum form form;
static MPI_Request request;
static int out[ROOM], in[ROOM];

/* In the v forms rank r's piece has r + 1 items. */
static const count_type uneven[RANKS] = {1, 2, 3}, even[RANKS] = {2, 2, 2};
static const offset_type starts[RANKS] = {0, PIECE, 2 * PIECE};
static const offset_type byte_starts[RANKS] = {0, INTS(PIECE), INTS(2 * PIECE)};
static MPI_Datatype types[RANKS];

#if MPI_VERSION >= 4
#define LAST_FORM PERSISTENT
#define RUN_PERSISTENT(bytes, call, ...)                                                           \
    TRANSFER(0, call##_init, __VA_ARGS__, MPI_INFO_NULL, &request);                                \
    COUNTED(bytes, MPI_Start, &request);                                                           \
    CALL(MPI_Wait, &request, MPI_STATUS_IGNORE);                                                   \
    CALL(MPI_Request_free, &request)
#else
#define LAST_FORM IMMEDIATE
#define RUN_PERSISTENT(bytes, call, ...) CHECK(false)
#endif

/* Runs a collective in the current form. */
#define COLLECTIVE(bytes, blocking, immediate, ...)                                                \
    do {                                                                                           \
        if (form == BLOCKING) {                                                                    \
            TRANSFER(bytes, blocking, __VA_ARGS__);                                                \
        } else if (form == IMMEDIATE) {                                                            \
            TRANSFER(bytes, immediate, __VA_ARGS__, &request);                                     \
            CALL(MPI_Wait, &request, MPI_STATUS_IGNORE);                                           \
        } else {                                                                                   \
            RUN_PERSISTENT(bytes, blocking, __VA_ARGS__);                                          \
        }                                                                                          \
    } while (0)

/* Each check also clears the buffer for the next call. A rank that gets nothing passes false. */
static void check_piece(bool receives, int owner, int first_index, int count)
{
    CHECK(!receives || came_from(owner, first_index, in, count));
    memset(in, 0, sizeof in);
}

/* Without counts, every piece is whole. */
static void check_pieces(bool receives, int first_index, const count_type *counts)
{
    for (int r = 0; receives && r < RANKS; r++)
        CHECK(came_from(r, first_index, in + starts[r], counts ? (int)counts[r] : PIECE));
    memset(in, 0, sizeof in);
}

static void check_sums(int summed_ranks, int first_index, int count)
{
    for (int i = 0; summed_ranks > 0 && i < count; i++) {
        for (int r = 0; r < summed_ranks; r++)
            in[i] -= datum(r, first_index + i);
        CHECK(in[i] == 0);
    }
    memset(in, 0, sizeof in);
}

static void barrier(void)
{
    if (form == BLOCKING) {
        CALL(MPI_Barrier, WORLD);
    } else if (form == IMMEDIATE) {
        CALL(MPI_Ibarrier, WORLD, &request);
        CALL(MPI_Wait, &request, MPI_STATUS_IGNORE);
    } else {
#if MPI_VERSION >= 4
        CALL(MPI_Barrier_init, WORLD, MPI_INFO_NULL, &request);
        CALL(MPI_Start, &request);
        CALL(MPI_Wait, &request, MPI_STATUS_IGNORE);
        CALL(MPI_Request_free, &request);
#endif
    }
}

static void rooted(void)
{
    fill(in, PIECE);
    COLLECTIVE(INTS(PIECE), MPI_Bcast, MPI_Ibcast, in, PIECE, MPI_INT, ROOT, WORLD);
    check_piece(true, ROOT, 0, PIECE);
    COLLECTIVE(INTS(PIECE), MPI_Gather, MPI_Igather, out, PIECE, MPI_INT, in, PIECE, MPI_INT, ROOT,
               WORLD);
    check_pieces(rank == ROOT, 0, NULL);
    COLLECTIVE(INTS(rank + 1), MPI_Gatherv, MPI_Igatherv, out, rank + 1, MPI_INT, in, uneven,
               starts, MPI_INT, ROOT, WORLD);
    check_pieces(rank == ROOT, 0, uneven);
    COLLECTIVE(INTS(PIECE), MPI_Scatter, MPI_Iscatter, out, PIECE, MPI_INT, in, PIECE, MPI_INT,
               ROOT, WORLD);
    check_piece(true, ROOT, rank * PIECE, PIECE);
    COLLECTIVE(INTS(rank + 1), MPI_Scatterv, MPI_Iscatterv, out, uneven, starts, MPI_INT, in,
               rank + 1, MPI_INT, ROOT, WORLD);
    check_piece(true, ROOT, rank * PIECE, rank + 1);
}

static void all_to_all(void)
{
    const count_type own[RANKS] = {rank + 1, rank + 1, rank + 1};

    COLLECTIVE(INTS(PIECE), MPI_Allgather, MPI_Iallgather, out, PIECE, MPI_INT, in, PIECE, MPI_INT,
               WORLD);
    check_pieces(true, 0, NULL);
    COLLECTIVE(INTS(rank + 1), MPI_Allgatherv, MPI_Iallgatherv, out, rank + 1, MPI_INT, in, uneven,
               starts, MPI_INT, WORLD);
    check_pieces(true, 0, uneven);
    COLLECTIVE(INTS(ROOM), MPI_Alltoall, MPI_Ialltoall, out, PIECE, MPI_INT, in, PIECE, MPI_INT,
               WORLD);
    check_pieces(true, rank * PIECE, NULL);
    COLLECTIVE(INTS(RANKS * (rank + 1)), MPI_Alltoallv, MPI_Ialltoallv, out, own, starts, MPI_INT,
               in, uneven, starts, MPI_INT, WORLD);
    check_pieces(true, rank * PIECE, uneven);
    COLLECTIVE(INTS(RANKS * (rank + 1)), MPI_Alltoallw, MPI_Ialltoallw, out, own, byte_starts,
               types, in, uneven, byte_starts, types, WORLD);
    check_pieces(true, rank * PIECE, uneven);
}

/* The source is `out`, or MPI_IN_PLACE. */
static void reductions_from(const void *source)
{
    fill(in, ROOM);
    COLLECTIVE(INTS(PIECE), MPI_Reduce, MPI_Ireduce, rank == ROOT ? source : out, in, PIECE,
               MPI_INT, MPI_SUM, ROOT, WORLD);
    check_sums(rank == ROOT ? RANKS : 0, 0, PIECE);
    fill(in, ROOM);
    COLLECTIVE(INTS(PIECE), MPI_Allreduce, MPI_Iallreduce, source, in, PIECE, MPI_INT, MPI_SUM,
               WORLD);
    check_sums(RANKS, 0, PIECE);
    fill(in, ROOM);
    COLLECTIVE(INTS(PIECE), MPI_Scan, MPI_Iscan, source, in, PIECE, MPI_INT, MPI_SUM, WORLD);
    check_sums(rank + 1, 0, PIECE);
    fill(in, ROOM);
    COLLECTIVE(INTS(PIECE), MPI_Exscan, MPI_Iexscan, source, in, PIECE, MPI_INT, MPI_SUM, WORLD);
    check_sums(rank, 0, PIECE);
    fill(in, ROOM);
    COLLECTIVE(INTS(ROOM), MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, source, in, PIECE,
               MPI_INT, MPI_SUM, WORLD);
    check_sums(RANKS, rank * PIECE, PIECE);
    fill(in, ROOM);
    COLLECTIVE(INTS(RANKS * 2), MPI_Reduce_scatter, MPI_Ireduce_scatter, source, in, even, MPI_INT,
               MPI_SUM, WORLD);
    check_sums(RANKS, rank * 2, 2);
}

/* On a ring, a rank's first neighbour is the previous rank and its second is the next. */
static void check_neighbours(int index_at_previous, int count)
{
    CHECK(came_from(next, 0, in + PIECE, count));
    check_piece(true, previous, index_at_previous, count);
}

static void neighbourhoods(MPI_Comm ring)
{
    const MPI_Aint addresses[] = {0, INTS(PIECE)};

    COLLECTIVE(INTS(PIECE), MPI_Neighbor_allgather, MPI_Ineighbor_allgather, out, PIECE, MPI_INT,
               in, PIECE, MPI_INT, ring);
    check_neighbours(0, PIECE);
    COLLECTIVE(INTS(2), MPI_Neighbor_allgatherv, MPI_Ineighbor_allgatherv, out, 2, MPI_INT, in,
               even, starts, MPI_INT, ring);
    check_neighbours(0, 2);
    COLLECTIVE(INTS(2 * PIECE), MPI_Neighbor_alltoall, MPI_Ineighbor_alltoall, out, PIECE, MPI_INT,
               in, PIECE, MPI_INT, ring);
    check_neighbours(PIECE, PIECE);
    COLLECTIVE(INTS(2 * 2), MPI_Neighbor_alltoallv, MPI_Ineighbor_alltoallv, out, even, starts,
               MPI_INT, in, even, starts, MPI_INT, ring);
    check_neighbours(PIECE, 2);
    COLLECTIVE(INTS(2 * 2), MPI_Neighbor_alltoallw, MPI_Ineighbor_alltoallw, out, even, addresses,
               types, in, even, addresses, types, ring);
    check_neighbours(PIECE, 2);
}

static void prepare(void)
{
    CHECK(ranks == RANKS);
    fill(out, ROOM);
    for (int r = 0; r < RANKS; r++)
        types[r] = MPI_INT;
}

static void forms(void)
{
    const int periodic = 1;
    MPI_Comm ring;

    prepare();
    CALL(MPI_Cart_create, WORLD, 1, &ranks, &periodic, 0, &ring);
    for (form = BLOCKING; form <= LAST_FORM; form++) {
        barrier();
        rooted();
        all_to_all();
        reductions_from(out);
        neighbourhoods(ring);
    }
    CALL(MPI_Comm_free, &ring);
}

static void in_place_at_root(void)
{
    fill(in + starts[ROOT], PIECE);
    COLLECTIVE(INTS(PIECE), MPI_Gather, MPI_Igather, MPI_IN_PLACE, IGNORED_COUNT, NO_TYPE, in,
               PIECE, MPI_INT, ROOT, WORLD);
    check_pieces(true, 0, NULL);
    fill(in + starts[ROOT], PIECE);
    COLLECTIVE(INTS(rank + 1), MPI_Gatherv, MPI_Igatherv, MPI_IN_PLACE, IGNORED_COUNT, NO_TYPE, in,
               uneven, starts, MPI_INT, ROOT, WORLD);
    check_pieces(true, 0, uneven);
    COLLECTIVE(INTS(PIECE), MPI_Scatter, MPI_Iscatter, out, PIECE, MPI_INT, MPI_IN_PLACE,
               IGNORED_COUNT, NO_TYPE, ROOT, WORLD);
    COLLECTIVE(INTS(rank + 1), MPI_Scatterv, MPI_Iscatterv, out, uneven, starts, MPI_INT,
               MPI_IN_PLACE, IGNORED_COUNT, NO_TYPE, ROOT, WORLD);
}

static void nothing_off_the_root(const void *nothing)
{
    COLLECTIVE(INTS(PIECE), MPI_Gather, MPI_Igather, out, PIECE, MPI_INT, NULL, IGNORED_COUNT,
               NO_TYPE, ROOT, WORLD);
    COLLECTIVE(INTS(rank + 1), MPI_Gatherv, MPI_Igatherv, out, rank + 1, MPI_INT, NULL, nothing,
               nothing, NO_TYPE, ROOT, WORLD);
    COLLECTIVE(INTS(PIECE), MPI_Scatter, MPI_Iscatter, NULL, IGNORED_COUNT, NO_TYPE, in, PIECE,
               MPI_INT, ROOT, WORLD);
    check_piece(true, ROOT, rank * PIECE, PIECE);
    COLLECTIVE(INTS(rank + 1), MPI_Scatterv, MPI_Iscatterv, NULL, nothing, nothing, NO_TYPE, in,
               rank + 1, MPI_INT, ROOT, WORLD);
    check_piece(true, ROOT, rank * PIECE, rank + 1);
}

static void in_place_everywhere(const void *nothing)
{
    fill(in + starts[rank], PIECE);
    COLLECTIVE(INTS(PIECE), MPI_Allgather, MPI_Iallgather, MPI_IN_PLACE, IGNORED_COUNT, NO_TYPE, in,
               PIECE, MPI_INT, WORLD);
    check_pieces(true, 0, NULL);
    fill(in + starts[rank], PIECE);
    COLLECTIVE(INTS(rank + 1), MPI_Allgatherv, MPI_Iallgatherv, MPI_IN_PLACE, IGNORED_COUNT,
               NO_TYPE, in, uneven, starts, MPI_INT, WORLD);
    check_pieces(true, 0, uneven);
    fill(in, ROOM);
    COLLECTIVE(INTS(ROOM), MPI_Alltoall, MPI_Ialltoall, MPI_IN_PLACE, IGNORED_COUNT, NO_TYPE, in,
               PIECE, MPI_INT, WORLD);
    check_pieces(true, rank * PIECE, NULL);
    fill(in, ROOM);
    COLLECTIVE(INTS(RANKS * 2), MPI_Alltoallv, MPI_Ialltoallv, MPI_IN_PLACE, nothing, nothing,
               NO_TYPE, in, even, starts, MPI_INT, WORLD);
    check_pieces(true, rank * PIECE, even);
    fill(in, ROOM);
    COLLECTIVE(INTS(RANKS * 2), MPI_Alltoallw, MPI_Ialltoallw, MPI_IN_PLACE, nothing, nothing,
               nothing, in, even, byte_starts, types, WORLD);
    check_pieces(true, rank * PIECE, even);
}

/* An array that MPI ignores is null, or points to memory that cannot be read. */
static void ignored_arguments(void)
{
    const void *unreadable = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    prepare();
    for (form = BLOCKING; form <= IMMEDIATE; form++) {
        const void *nothing = form == BLOCKING ? unreadable : NULL;

        if (rank == ROOT)
            in_place_at_root();
        else
            nothing_off_the_root(nothing);
        in_place_everywhere(nothing);
        reductions_from(MPI_IN_PLACE);
    }
}

/* Rank 0 is the root, rank 1 stands by in the root's group, and rank 2 is the other group. */
static void across_groups(MPI_Comm bridge)
{
    const int root = (int[]){MPI_ROOT, MPI_PROC_NULL, 0}[rank];
    const long bytes = root == MPI_PROC_NULL ? 0 : INTS(PIECE);
    const count_type piece = PIECE;

    fill(in, PIECE);
    COLLECTIVE(bytes, MPI_Bcast, MPI_Ibcast, in, PIECE, MPI_INT, root, bridge);
    check_piece(rank == 2, 0, 0, PIECE);
    COLLECTIVE(bytes, MPI_Reduce, MPI_Ireduce, out, in, PIECE, MPI_INT, MPI_SUM, root, bridge);
    check_piece(rank == 0, 2, 0, PIECE);
    COLLECTIVE(bytes, MPI_Gatherv, MPI_Igatherv, out, rank == 2 ? PIECE : IGNORED_COUNT, MPI_INT,
               in, rank == 0 ? &piece : NULL, rank == 0 ? starts : NULL, MPI_INT, root, bridge);
    check_piece(rank == 0, 2, 0, PIECE);
    COLLECTIVE(bytes, MPI_Scatter, MPI_Iscatter, out, rank == 0 ? PIECE : IGNORED_COUNT, MPI_INT,
               in, rank == 2 ? PIECE : IGNORED_COUNT, MPI_INT, root, bridge);
    check_piece(rank == 2, 0, 0, PIECE);
    COLLECTIVE(INTS(rank == 2 ? 2 * PIECE : PIECE), MPI_Alltoall, MPI_Ialltoall, out, PIECE,
               MPI_INT, in, PIECE, MPI_INT, bridge);
    check_piece(rank < 2, 2, rank * PIECE, PIECE);
}

static void intercommunicator(void)
{
    MPI_Comm group, bridge, merged;

    prepare();
    CALL(MPI_Comm_split, WORLD, rank == 2, 0, &group);
    CALL(MPI_Intercomm_create, group, 0, WORLD, rank == 2 ? 0 : 2, 0, &bridge);
    for (form = BLOCKING; form <= IMMEDIATE; form++)
        across_groups(bridge);
    /* Rank 2 names a peer that its own group does not have. */
    if (rank == 2)
        TRANSFER(INTS(3), MPI_Send, out, 3, MPI_INT, 1, 0, bridge);
    if (rank == 1)
        TRANSFER(INTS(3), MPI_Recv, in, ROOM, MPI_INT, 0, 0, bridge, MPI_STATUS_IGNORE);
    check_piece(rank == 1, 2, 0, 3);
    CALL(MPI_Intercomm_merge, bridge, rank == 2, &merged);
    TRANSFER(INTS(PIECE), MPI_Scan, out, in, PIECE, MPI_INT, MPI_SUM, merged);
    check_sums(rank + 1, 0, PIECE);
    CALL(MPI_Comm_free, &merged);
    CALL(MPI_Comm_disconnect, &bridge);
    CALL(MPI_Comm_free, &group);
}

const struct mode modes[] = {{"forms", forms},
                             {"ignored_arguments", ignored_arguments},
                             {"intercommunicator", intercommunicator},
                             {NULL, NULL}};

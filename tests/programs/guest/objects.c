/* Communicators, windows and files, on two ranks. */
#include "tests/programs/guest/ledger.h"

#include <string.h>

#define WORLD MPI_COMM_WORLD
#define NO_INFO MPI_INFO_NULL
enum {
    PIECE = 6,
    ROOM = 4 * PIECE
};

static int out[ROOM], in[ROOM];
static MPI_Request request;

static void complete(void)
{
    CALL(MPI_Wait, &request, MPI_STATUS_IGNORE);
}

static void check_arrival(int owner, int count)
{
    CHECK(came_from(owner, 0, in, count));
    memset(in, 0, sizeof in);
}

static void use_and_free(MPI_Comm comm)
{
    int members = 1;

    TRANSFER(INTS(1), MPI_Allreduce, MPI_IN_PLACE, &members, 1, MPI_INT, MPI_SUM, comm);
    CHECK(members == ranks);
    CALL(MPI_Comm_free, &comm);
}

static void copies(void)
{
    MPI_Comm comm;

    CALL(MPI_Comm_dup, WORLD, &comm);
    use_and_free(comm);
    CALL(MPI_Comm_dup_with_info, WORLD, NO_INFO, &comm);
    use_and_free(comm);
    CALL(MPI_Comm_idup, WORLD, &comm, &request);
    complete();
    use_and_free(comm);
#if MPI_VERSION >= 4
    CALL(MPI_Comm_idup_with_info, WORLD, NO_INFO, &comm, &request);
    complete();
    use_and_free(comm);
#endif
}

static MPI_Group group_of(MPI_Comm comm)
{
    MPI_Group group;

    MPI_Comm_group(comm, &group);
    return group;
}

static MPI_Group group_of_peer(void)
{
    MPI_Group group;

    MPI_Group_incl(group_of(WORLD), 1, &next, &group);
    return group;
}

static void subsets(void)
{
    MPI_Comm comm;

    CALL(MPI_Comm_split, WORLD, 0, -rank, &comm);
    use_and_free(comm);
    CALL(MPI_Comm_split, WORLD, MPI_UNDEFINED, 0, &comm);
    CHECK(comm == MPI_COMM_NULL);
    CALL(MPI_Comm_split_type, WORLD, MPI_COMM_TYPE_SHARED, 0, NO_INFO, &comm);
    use_and_free(comm);
    CALL(MPI_Comm_create, WORLD, group_of(WORLD), &comm);
    use_and_free(comm);
    CALL(MPI_Comm_create_group, WORLD, group_of(WORLD), 0, &comm);
    use_and_free(comm);
#if MPI_VERSION >= 4
    CALL(MPI_Comm_create_from_group, group_of(WORLD), "all", NO_INFO, MPI_ERRORS_RETURN, &comm);
    use_and_free(comm);
    CALL(MPI_Intercomm_create_from_groups, group_of(MPI_COMM_SELF), 0, group_of_peer(), 0, "pair",
         NO_INFO, MPI_ERRORS_RETURN, &comm);
    CALL(MPI_Barrier, comm);
    CALL(MPI_Comm_free, &comm);
#endif
}

static void topologies(void)
{
    const int one = 1, edge_ends[] = {1, 2}, edges[] = {1, 0};
    MPI_Comm comm, line;

    CALL(MPI_Cart_create, WORLD, 1, &ranks, &one, 0, &line);
    CALL(MPI_Cart_sub, line, &one, &comm);
    use_and_free(comm);
    use_and_free(line);
    CALL(MPI_Graph_create, WORLD, ranks, edge_ends, edges, 0, &comm);
    use_and_free(comm);
    CALL(MPI_Dist_graph_create, WORLD, 1, &rank, &one, &next, &one, NO_INFO, 0, &comm);
    use_and_free(comm);
    /* One edge, from rank 0 to rank 1. */
    CALL(MPI_Dist_graph_create_adjacent, WORLD, rank, &previous, &one, 1 - rank, &next, &one,
         NO_INFO, 0, &comm);
    use_and_free(comm);
}

static void communicators(void)
{
    copies();
    subsets();
    topologies();
}

static void fenced(MPI_Win window)
{
    CALL(MPI_Win_fence, 0, window);
    TRANSFER(INTS(PIECE), MPI_Put, out, PIECE, MPI_INT, next, 0, PIECE, MPI_INT, window);
    TRANSFER(0, MPI_Put, out, PIECE, MPI_INT, MPI_PROC_NULL, 0, PIECE, MPI_INT, window);
    CALL(MPI_Win_fence, 0, window);
    TRANSFER(INTS(5), MPI_Get, in, 5, MPI_INT, next, 0, 5, MPI_INT, window);
    CALL(MPI_Win_fence, MPI_MODE_NOSUCCEED, window);
    check_arrival(rank, 5);
}

static void access_peer(MPI_Win window, int count)
{
    CALL(MPI_Win_start, group_of_peer(), 0, window);
    TRANSFER(INTS(count), MPI_Accumulate, out, count, MPI_INT, next, PIECE, count, MPI_INT,
             MPI_REPLACE, window);
    CALL(MPI_Win_complete, window);
}

static void posted(MPI_Win window, const int *memory)
{
    CALL(MPI_Win_post, group_of_peer(), 0, window);
    access_peer(window, 2);
    CALL(MPI_Win_wait, window);
    CHECK(came_from(previous, 0, memory + PIECE, 2));

    int done;

    CALL(MPI_Win_post, group_of_peer(), 0, window);
    CALL(MPI_Win_test, window, &done);
    CHECK(!done);
    CALL(MPI_Barrier, WORLD);
    access_peer(window, 3);
    while (!done)
        CALL(MPI_Win_test, window, &done);
    CHECK(came_from(previous, 0, memory + PIECE, 3));
}

/* The peer's window begins with this rank's data, and does so again afterwards. */
static void locked(MPI_Win window)
{
    const int one = 1, raised = out[0] + 1;

    CALL(MPI_Win_lock, MPI_LOCK_EXCLUSIVE, next, 0, window);
    COUNTED(INTS(1), MPI_Fetch_and_op, &one, in, MPI_INT, next, 0, MPI_SUM, window);
    CALL(MPI_Win_flush, next, window);
    check_arrival(rank, 1);
    COUNTED(INTS(1), MPI_Compare_and_swap, out, &raised, in, MPI_INT, next, 0, window);
    CALL(MPI_Win_flush_local, next, window);
    CHECK(in[0] == raised);
    TRANSFER(INTS(4), MPI_Get_accumulate, out, 4, MPI_INT, in, 4, MPI_INT, next, 0, 4, MPI_INT,
             MPI_REPLACE, window);
    CALL(MPI_Win_flush, next, window);
    check_arrival(rank, 4);
    /* MPI_NO_OP ignores the origin's arguments. */
    TRANSFER(UNSTATED, MPI_Get_accumulate, NULL, 0, MPI_DATATYPE_NULL, in, 4, MPI_INT, next, 0, 4,
             MPI_INT, MPI_NO_OP, window);
    CALL(MPI_Win_unlock, next, window);
    check_arrival(rank, 4);
}

static void with_requests(MPI_Win window)
{
    const MPI_Aint at = 2L * PIECE;

    CALL(MPI_Win_lock_all, 0, window);
    TRANSFER(INTS(2), MPI_Rput, out, 2, MPI_INT, next, at, 2, MPI_INT, window, &request);
    complete();
    CALL(MPI_Win_flush_all, window);
    TRANSFER(INTS(2), MPI_Rget, in, 2, MPI_INT, next, at, 2, MPI_INT, window, &request);
    complete();
    check_arrival(rank, 2);
    TRANSFER(INTS(3), MPI_Raccumulate, out, 3, MPI_INT, next, at, 3, MPI_INT, MPI_REPLACE, window,
             &request);
    complete();
    TRANSFER(INTS(3), MPI_Rget_accumulate, out, 3, MPI_INT, in, 3, MPI_INT, next, at, 3, MPI_INT,
             MPI_SUM, window, &request);
    complete();
    check_arrival(rank, 3);
    CALL(MPI_Win_flush_local_all, window);
    CALL(MPI_Win_sync, window);
    CALL(MPI_Win_unlock_all, window);
}

static void windows(void)
{
    static _Alignas(16) int own[ROOM]; /* MPICH 4.0 rounds a window's base down */
    MPI_Win window;
    int *memory;

    fill(out, ROOM);
    TRANSFER(0, MPI_Win_allocate, INTS(ROOM), sizeof(int), NO_INFO, WORLD, &memory, &window);
    fenced(window);
    posted(window, memory);
    CALL(MPI_Barrier, WORLD);
    locked(window);
    CALL(MPI_Barrier, WORLD);
    with_requests(window);
    CALL(MPI_Win_free, &window);
    TRANSFER(0, MPI_Win_create, own, sizeof own, sizeof(int), NO_INFO, WORLD, &window);
    fenced(window);
    CALL(MPI_Win_free, &window);
    TRANSFER(0, MPI_Win_allocate_shared, INTS(ROOM), sizeof(int), NO_INFO, WORLD, &memory, &window);
    fenced(window);
    CALL(MPI_Win_free, &window);
    CALL(MPI_Win_create_dynamic, NO_INFO, WORLD, &window);
    CALL(MPI_Win_attach, window, own, sizeof own);
    CALL(MPI_Win_detach, window, own);
    CALL(MPI_Win_free, &window);
}

/* Each rank sees the file from the start of its own part. */
static MPI_File open_own_part(const char *name)
{
    const int access = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
    MPI_File file;

    CALL(MPI_File_open, WORLD, name, access, NO_INFO, &file);
    CALL(MPI_File_set_view, file, INTS(rank * ROOM), MPI_INT, MPI_INT, "native", NO_INFO);
    return file;
}

static void rewind_file(MPI_File file)
{
    CALL(MPI_File_seek, file, 0, MPI_SEEK_SET);
}

/* Writes and reads back. The arguments are the file, and an offset where the calls take one. */
#define BLOCKING_IO(count, suffix, ...)                                                            \
    TRANSFER(INTS(count), MPI_File_write##suffix, __VA_ARGS__, out, count, MPI_INT,                \
             MPI_STATUS_IGNORE);                                                                   \
    rewind(file);                                                                                  \
    TRANSFER(INTS(count), MPI_File_read##suffix, __VA_ARGS__, in, count, MPI_INT,                  \
             MPI_STATUS_IGNORE);                                                                   \
    rewind(file);                                                                                  \
    check_arrival(rank, count)

#define IMMEDIATE_IO(count, suffix, ...)                                                           \
    TRANSFER(INTS(count), MPI_File_iwrite##suffix, __VA_ARGS__, out, count, MPI_INT, &request);    \
    complete();                                                                                    \
    rewind(file);                                                                                  \
    TRANSFER(INTS(count), MPI_File_iread##suffix, __VA_ARGS__, in, count, MPI_INT, &request);      \
    complete();                                                                                    \
    rewind(file);                                                                                  \
    check_arrival(rank, count)

#define SPLIT_IO(count, suffix, ...)                                                               \
    TRANSFER(INTS(count), MPI_File_write##suffix##_begin, __VA_ARGS__, out, count, MPI_INT);       \
    CALL(MPI_File_write##suffix##_end, file, out, MPI_STATUS_IGNORE);                              \
    rewind(file);                                                                                  \
    TRANSFER(INTS(count), MPI_File_read##suffix##_begin, __VA_ARGS__, in, count, MPI_INT);         \
    CALL(MPI_File_read##suffix##_end, file, in, MPI_STATUS_IGNORE);                                \
    rewind(file);                                                                                  \
    check_arrival(rank, count)

/* Each write is longer than the last, so a read cannot pass on old data. */
static void own_pointers(MPI_File file, void (*rewind)(MPI_File))
{
    BLOCKING_IO(1, , file);
    BLOCKING_IO(2, _all, file);
    BLOCKING_IO(3, _at, file, 0);
    BLOCKING_IO(4, _at_all, file, 0);
    IMMEDIATE_IO(5, , file);
    IMMEDIATE_IO(6, _at, file, 0);
    SPLIT_IO(7, _all, file);
    SPLIT_IO(8, _at_all, file, 0);
}

/* A mode of its own, because Open MPI's copy of ROMIO lacks these calls. */
static void immediate_collective_files(void)
{
    void (*const rewind)(MPI_File) = rewind_file;
    MPI_File file = open_own_part("immediate.data");

    fill(out, ROOM);
    IMMEDIATE_IO(1, _all, file);
    IMMEDIATE_IO(2, _at_all, file, 0);
    CALL(MPI_File_close, &file);
}

static void rewind_shared(MPI_File file)
{
    CALL(MPI_File_sync, file);
    CALL(MPI_Barrier, WORLD);
    CALL(MPI_File_seek_shared, file, 0, MPI_SEEK_SET);
}

static void ordered(MPI_File file, void (*rewind)(MPI_File))
{
    BLOCKING_IO(2, _ordered, file);
    SPLIT_IO(3, _ordered, file);
}

static void shared_pointer(MPI_File file, void (*rewind)(MPI_File))
{
    BLOCKING_IO(4, _shared, file);
    IMMEDIATE_IO(5, _shared, file);
}

static void files(void)
{
    const int access = MPI_MODE_CREATE | MPI_MODE_RDWR;
    const char *own_name = rank == 0 ? "first.data" : "second.data";
    MPI_File file = open_own_part("parts.data");
    MPI_Offset extent;
    MPI_Info hints;

    fill(out, ROOM);
    CALL(MPI_File_set_size, file, 0);
    CALL(MPI_File_preallocate, file, INTS(2 * ROOM));
    CALL(MPI_File_get_size, file, &extent);
    CHECK(extent == INTS(2 * ROOM));
    CALL(MPI_File_set_atomicity, file, 0);
    MPI_Info_create(&hints);
    CALL(MPI_File_set_info, file, hints);
    own_pointers(file, rewind_file);
    CALL(MPI_File_set_view, file, 0, MPI_INT, MPI_INT, "native", NO_INFO);
    ordered(file, rewind_shared);
    CALL(MPI_File_close, &file);
    /* Alone in a file, a rank knows what the shared pointer will give it. */
    CALL(MPI_File_open, MPI_COMM_SELF, own_name, access, NO_INFO, &file);
    shared_pointer(file, rewind_shared);
    CALL(MPI_File_get_position_shared, file, &extent);
    CHECK(extent == 0);
    CALL(MPI_File_close, &file);
    CALL(MPI_File_delete, own_name, NO_INFO);
}

const struct mode modes[] = {{"communicators", communicators},
                             {"windows", windows},
                             {"files", files},
                             {"immediate_collective_files", immediate_collective_files},
                             {NULL, NULL}};

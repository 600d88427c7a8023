/* Point-to-point calls in every form, on two ranks. Receives offer more room than the message
 * needs, so that the bytes that arrived differ from the bytes asked for. */
#include "tests/programs/guest/ledger.h"

#include <string.h>

#define WORLD MPI_COMM_WORLD
enum {
    ROOM = 64,
    GO = 99
};

static int out[ROOM], in[ROOM];
static char attached[1 << 14];

static void check_arrival(int count)
{
    CHECK(came_from(previous, 0, in, count) && in[count] == 0);
    memset(in, 0, sizeof in);
}

static void check_status(const MPI_Status *status, int tag, int count)
{
    int arrived;

    MPI_Get_count(status, MPI_INT, &arrived);
    CHECK(status->MPI_SOURCE == previous && status->MPI_TAG == tag && arrived == count);
    check_arrival(count);
}

/* After the barrier the peer's receive is posted too, as ready sends require. */
static MPI_Request post_receive(int count)
{
    MPI_Request request;

    TRANSFER(INTS(count), MPI_Irecv, in, ROOM, MPI_INT, previous, count, WORLD, &request);
    CALL(MPI_Barrier, WORLD);
    return request;
}

static void end_receive(MPI_Request request, int count)
{
    MPI_Status status;

    CALL(MPI_Wait, &request, &status);
    check_status(&status, count, count);
}

#define SEND_IN_EVERY_FORM(count, blocking, immediate)                                             \
    do {                                                                                           \
        MPI_Request send, receive = post_receive(count);                                           \
        TRANSFER(INTS(count), blocking, out, count, MPI_INT, next, count, WORLD);                  \
        end_receive(receive, count);                                                               \
        receive = post_receive(count);                                                             \
        TRANSFER(INTS(count), immediate, out, count, MPI_INT, next, count, WORLD, &send);          \
        CALL(MPI_Wait, &send, MPI_STATUS_IGNORE);                                                  \
        end_receive(receive, count);                                                               \
        receive = post_receive(count);                                                             \
        TRANSFER(0, blocking##_init, out, count, MPI_INT, next, count, WORLD, &send);              \
        COUNTED(INTS(count), MPI_Start, &send);                                                    \
        CALL(MPI_Wait, &send, MPI_STATUS_IGNORE);                                                  \
        CALL(MPI_Request_free, &send);                                                             \
        end_receive(receive, count);                                                               \
    } while (0)

static void send_modes(void)
{
    void *detached;
    count_type size;

    fill(out, ROOM);
    SEND_IN_EVERY_FORM(1, MPI_Send, MPI_Isend);
    SEND_IN_EVERY_FORM(2, MPI_Ssend, MPI_Issend);
    SEND_IN_EVERY_FORM(3, MPI_Rsend, MPI_Irsend);
    TRANSFER(0, MPI_Buffer_attach, attached, sizeof attached);
    SEND_IN_EVERY_FORM(4, MPI_Bsend, MPI_Ibsend);
    TRANSFER(0, MPI_Buffer_detach, &detached, &size);
    CHECK(detached == attached);
}

/* The message's tag is its length. */
static void send_to_next(int count)
{
    fill(out, ROOM);
    TRANSFER(INTS(count), MPI_Send, out, count, MPI_INT, next, count, WORLD);
}

static void exchanges(void)
{
    MPI_Status status;

    fill(out, ROOM);
    TRANSFER(INTS(5 + 5), MPI_Sendrecv, out, 5, MPI_INT, next, 1, in, ROOM, MPI_INT, MPI_ANY_SOURCE,
             MPI_ANY_TAG, WORLD, &status);
    check_status(&status, 1, 5);
    fill(in, 6);
    TRANSFER(INTS(6 + 6), MPI_Sendrecv_replace, in, 6, MPI_INT, next, 2, previous, 2, WORLD,
             MPI_STATUS_IGNORE);
    check_arrival(6);
#if MPI_VERSION >= 4
    MPI_Request request;

    TRANSFER(INTS(7 + 7), MPI_Isendrecv, out, 7, MPI_INT, next, 3, in, 7, MPI_INT, previous, 3,
             WORLD, &request);
    CALL(MPI_Wait, &request, MPI_STATUS_IGNORE);
    check_arrival(7);
    fill(in, 8);
    TRANSFER(INTS(8 + 8), MPI_Isendrecv_replace, in, 8, MPI_INT, next, 4, previous, 4, WORLD,
             &request);
    CALL(MPI_Wait, &request, MPI_STATUS_IGNORE);
    check_arrival(8);
#endif
}

static void wildcards(void)
{
    MPI_Request request;

    send_to_next(9);
    TRANSFER(INTS(9), MPI_Recv, in, ROOM, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD,
             MPI_STATUS_IGNORE);
    check_arrival(9);
    send_to_next(10);
    TRANSFER(INTS(10), MPI_Irecv, in, ROOM, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &request);
    CALL(MPI_Waitall, 1, &request, MPI_STATUSES_IGNORE);
    check_arrival(10);
    send_to_next(13);
    TRANSFER(0, MPI_Recv_init, in, ROOM, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &request);
    COUNTED(INTS(13), MPI_Start, &request);
    end_receive(request, 13);
    CALL(MPI_Request_free, &request);
    send_to_next(0);
    TRANSFER(0, MPI_Recv, in, ROOM, MPI_INT, previous, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
    check_arrival(0);
}

static void probes(void)
{
    MPI_Message message;
    MPI_Request request;
    MPI_Status status;

    send_to_next(11);
    CALL(MPI_Probe, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
    for (int found = 0; !found;)
        CALL(MPI_Iprobe, previous, 11, WORLD, &found, MPI_STATUS_IGNORE);
    CALL(MPI_Mprobe, status.MPI_SOURCE, status.MPI_TAG, WORLD, &message, MPI_STATUS_IGNORE);
    TRANSFER(INTS(11), MPI_Mrecv, in, ROOM, MPI_INT, &message, &status);
    check_status(&status, 11, 11);
    send_to_next(12);
    for (int found = 0; !found;)
        CALL(MPI_Improbe, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &found, &message, MPI_STATUS_IGNORE);
    TRANSFER(INTS(12), MPI_Imrecv, in, ROOM, MPI_INT, &message, &request);
    end_receive(request, 12);
}

/* A freed type's handle comes back as another type of another size. */
static void derived_types(void)
{
    fill(out, ROOM);
    for (int count = 1; count <= 5; count++) {
        MPI_Datatype type;
        MPI_Request requests[2];
        MPI_Aint address;

        MPI_Get_address(out, &address);
        MPI_Type_create_hindexed(1, &count, &address, MPI_INT, &type);
        MPI_Type_commit(&type);
        TRANSFER(INTS(count), MPI_Isend, MPI_BOTTOM, 1, type, next, 0, WORLD, &requests[0]);
        MPI_Type_free(&type);
        MPI_Type_contiguous(count + 1, MPI_INT, &type);
        MPI_Type_commit(&type);
        TRANSFER(INTS(count), MPI_Irecv, in, 2, type, previous, 0, WORLD, &requests[1]);
        MPI_Type_free(&type);
        CALL(MPI_Waitall, 2, requests, MPI_STATUSES_IGNORE);
        check_arrival(count);
    }
}

static void type_with_gaps(void)
{
    MPI_Datatype every_third;

    fill(out, ROOM);
    MPI_Type_vector(4, 1, 3, MPI_INT, &every_third);
    MPI_Type_commit(&every_third);
    TRANSFER(INTS(4), MPI_Send, out, 1, every_third, next, 0, WORLD);
    TRANSFER(INTS(4), MPI_Recv, in, 2, every_third, previous, 0, WORLD, MPI_STATUS_IGNORE);
    CHECK(in[9] == datum(previous, 9) && in[8] == 0);
    memset(in, 0, sizeof in);
    MPI_Type_free(&every_third);
}

static void partitions(void)
{
#if MPI_VERSION >= 4
    MPI_Request send, receive;
    int last = 3;

    fill(out, ROOM);
    CALL(MPI_Psend_init, out, 4, 5, MPI_INT, next, 0, WORLD, MPI_INFO_NULL, &send);
    CALL(MPI_Precv_init, in, 4, 5, MPI_INT, previous, 0, WORLD, MPI_INFO_NULL, &receive);
    COUNTED(INTS(4 * 5), MPI_Start, &receive);
    COUNTED(INTS(4 * 5), MPI_Start, &send);
    CALL(MPI_Pready, 0, send);
    CALL(MPI_Pready_range, 1, 2, send);
    CALL(MPI_Pready_list, 1, &last, send);
    for (int arrived = 0; !arrived;)
        CALL(MPI_Parrived, receive, last, &arrived);
    CALL(MPI_Wait, &send, MPI_STATUS_IGNORE);
    CALL(MPI_Wait, &receive, MPI_STATUS_IGNORE);
    check_arrival(4 * 5);
    CALL(MPI_Request_free, &send);
    CALL(MPI_Request_free, &receive);
#endif
}

static void forms(void)
{
    send_modes();
    exchanges();
    wildcards();
    probes();
    derived_types();
    type_with_gaps();
    partitions();
}

static void check_nothing_completes(MPI_Request requests[3])
{
    MPI_Message message;
    int done, index, indices[3];

    CALL(MPI_Iprobe, 1, 2, WORLD, &done, MPI_STATUS_IGNORE);
    CHECK(!done);
    CALL(MPI_Improbe, 1, 2, WORLD, &done, &message, MPI_STATUS_IGNORE);
    CHECK(!done);
    CALL(MPI_Request_get_status, requests[0], &done, MPI_STATUS_IGNORE);
    CHECK(!done);
    CALL(MPI_Test, &requests[0], &done, MPI_STATUS_IGNORE);
    CHECK(!done);
    CALL(MPI_Testany, 3, requests, &index, &done, MPI_STATUS_IGNORE);
    CHECK(!done);
    CALL(MPI_Testall, 3, requests, &done, MPI_STATUSES_IGNORE);
    CHECK(!done);
    CALL(MPI_Testsome, 3, requests, &done, indices, MPI_STATUSES_IGNORE);
    CHECK(done == 0);
}

/* Rank 1 does its part only after rank 0's calls have returned: one that blocks is a deadlock. */
static void never_blocks(void)
{
    MPI_Request requests[3];
    MPI_Comm copy;

    if (rank == 1) {
        TRANSFER(0, MPI_Recv, NULL, 0, MPI_INT, 0, GO, WORLD, MPI_STATUS_IGNORE);
        requests[0] = MPI_REQUEST_NULL;
        send_to_next(1);
    } else {
        TRANSFER(INTS(1), MPI_Irecv, in, ROOM, MPI_INT, 1, 1, WORLD, &requests[0]);
    }
    CALL(MPI_Ibarrier, WORLD, &requests[1]);
    CALL(MPI_Comm_idup, WORLD, &copy, &requests[2]);
    if (rank == 0) {
        for (int i = 0; i < 100; i++)
            check_nothing_completes(requests);
        TRANSFER(0, MPI_Send, NULL, 0, MPI_INT, 1, GO, WORLD);
    }
    CALL(MPI_Waitall, 3, requests, MPI_STATUSES_IGNORE);
    check_arrival(rank == 0);
    CALL(MPI_Comm_free, &copy);
}

const struct mode modes[] = {{"forms", forms}, {"never_blocks", never_blocks}, {NULL, NULL}};

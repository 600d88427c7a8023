/* Every way in which a request can end, on two ranks. */
#include "tests/programs/guest/ledger.h"

#include <string.h>

#define WORLD MPI_COMM_WORLD
enum {
    ROOM = 8,
    MANY = 3000
};

static int out[ROOM], in[MANY][ROOM];
static MPI_Request requests[2 * MANY];

/* Each ends some of the requests, and tells how many. */
typedef int completer(int count, MPI_Status *statuses);

static MPI_Status *first_of(MPI_Status *statuses)
{
    return statuses == MPI_STATUSES_IGNORE ? MPI_STATUS_IGNORE : statuses;
}

static int by_waitall(int count, MPI_Status *statuses)
{
    CALL(MPI_Waitall, count, requests, statuses);
    return count;
}

static int by_testall(int count, MPI_Status *statuses)
{
    int done;

    CALL(MPI_Testall, count, requests, &done, statuses);
    return done ? count : 0;
}

static int by_waitany(int count, MPI_Status *statuses)
{
    int index;

    CALL(MPI_Waitany, count, requests, &index, first_of(statuses));
    CHECK(requests[index] == MPI_REQUEST_NULL);
    return 1;
}

static int by_testany(int count, MPI_Status *statuses)
{
    int index, done;

    CALL(MPI_Testany, count, requests, &index, &done, first_of(statuses));
    return done;
}

static int by_waitsome(int count, MPI_Status *statuses)
{
    int indices[2 * ROOM], done;

    CALL(MPI_Waitsome, count, requests, &done, indices, statuses);
    return done;
}

static int by_testsome(int count, MPI_Status *statuses)
{
    int indices[2 * ROOM], done;

    CALL(MPI_Testsome, count, requests, &done, indices, statuses);
    return done;
}

static int by_test(int count, MPI_Status *statuses)
{
    int ended = 0;

    for (int i = 0, done; i < count; i++) {
        if (requests[i] == MPI_REQUEST_NULL)
            continue;
        CALL(MPI_Request_get_status, requests[i], &done, first_of(statuses));
        CALL(MPI_Test, &requests[i], &done, first_of(statuses));
        ended += done;
    }
    return ended;
}

/* Receives come from two lines, so bytes that go to the wrong request show. Open MPI gives all
 * the small sends one handle. */
static void exchange(int messages, completer *complete, MPI_Status *statuses)
{
    MPI_Request *request = requests;

    memset(in, 0, sizeof in);
    for (int i = 0; i < messages; i++) {
        int count = 1 + i % ROOM;

        if (i % 2)
            COUNTED(INTS(count), MPI_Irecv, in[i], ROOM, MPI_INT, previous, i, WORLD, request++);
        else
            COUNTED(INTS(count), MPI_Irecv, in[i], ROOM, MPI_INT, MPI_ANY_SOURCE, i, WORLD,
                    request++);
        COUNTED(INTS(count), MPI_Isend, out, count, MPI_INT, next, i, WORLD, request++);
    }
    for (int ended = 0; ended < 2 * messages;)
        ended += complete(2 * messages, statuses);
    for (int i = 0; i < messages; i++)
        CHECK(came_from(previous, 0, in[i], 1 + i % ROOM));
}

static void completions(void)
{
    completer *const completers[] = {by_waitall,  by_testall,  by_waitany, by_testany,
                                     by_waitsome, by_testsome, by_test};
    MPI_Status statuses[2 * ROOM];

    for (int i = 0; i < LENGTH(completers); i++) {
        exchange(ROOM, completers[i], statuses);
        exchange(ROOM, completers[i], MPI_STATUSES_IGNORE);
    }
    exchange(MANY, by_waitall, MPI_STATUSES_IGNORE);
}

static void persistent(void)
{
    MPI_Request pair[2];
    int done;

    CALL(MPI_Recv_init, in[0], ROOM, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &pair[0]);
    CALL(MPI_Send_init, out, 3, MPI_INT, next, 0, WORLD, &pair[1]);
    for (int i = 0; i < 5; i++) {
        COUNTED(INTS(3 + 3), MPI_Startall, 2, pair);
        CALL(MPI_Waitall, 2, pair, MPI_STATUSES_IGNORE);
        COUNTED(INTS(3), MPI_Start, &pair[0]);
        COUNTED(INTS(3), MPI_Start, &pair[1]);
        for (done = 0; !done;)
            CALL(MPI_Testall, 2, pair, &done, MPI_STATUSES_IGNORE);
        CHECK(came_from(previous, 0, in[0], 3));
        /* Inactive now: these return at once, and nothing arrives a second time. */
        CALL(MPI_Wait, &pair[0], MPI_STATUS_IGNORE);
        CALL(MPI_Waitany, 2, pair, &done, MPI_STATUS_IGNORE);
        CHECK(done == MPI_UNDEFINED);
    }
    CALL(MPI_Request_free, &pair[0]);
    CALL(MPI_Request_free, &pair[1]);
}

static void cancel(MPI_Request *request)
{
    MPI_Status status;
    int was_cancelled;

    CALL(MPI_Cancel, request);
    CALL(MPI_Wait, request, &status);
    MPI_Test_cancelled(&status, &was_cancelled);
    CHECK(was_cancelled);
}

static void cancelled(void)
{
    MPI_Request request;

    CALL(MPI_Irecv, in[0], ROOM, MPI_INT, previous, MANY, WORLD, &request);
    cancel(&request);
    CALL(MPI_Irecv, in[0], ROOM, MPI_INT, MPI_ANY_SOURCE, MANY, WORLD, &request);
    CALL(MPI_Cancel, &request);
    CALL(MPI_Wait, &request, MPI_STATUS_IGNORE);
    CALL(MPI_Recv_init, in[0], ROOM, MPI_INT, previous, MANY, WORLD, &request);
    CALL(MPI_Start, &request);
    cancel(&request);
    CALL(MPI_Request_free, &request);
}

/* Nobody learns what a freed receive got. Its handle is then used again by the next mode. */
static void freed(void)
{
    static int unread[ROOM];
    MPI_Request request;

    COUNTED(UNSTATED, MPI_Irecv, unread, ROOM, MPI_INT, previous, 1, WORLD, &request);
    CALL(MPI_Request_free, &request);
    COUNTED(INTS(5), MPI_Isend, out, 5, MPI_INT, next, 1, WORLD, &request);
    CALL(MPI_Request_free, &request);
    CHECK(request == MPI_REQUEST_NULL);
    COUNTED(INTS(2 + 2), MPI_Sendrecv, out, 2, MPI_INT, next, 1, in[0], ROOM, MPI_INT, previous, 1,
            WORLD, MPI_STATUS_IGNORE);
    CHECK(came_from(previous, 0, in[0], 2));
}

static void null_process(void)
{
    MPI_Request pair[2];
    MPI_Message message;
    MPI_Status status;

    CALL(MPI_Send, out, ROOM, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    CALL(MPI_Recv, in[0], ROOM, MPI_INT, MPI_PROC_NULL, 0, WORLD, &status);
    CHECK(status.MPI_SOURCE == MPI_PROC_NULL && status.MPI_TAG == MPI_ANY_TAG);
    CALL(MPI_Isend, out, ROOM, MPI_INT, MPI_PROC_NULL, 0, WORLD, &pair[0]);
    CALL(MPI_Irecv, in[0], ROOM, MPI_INT, MPI_PROC_NULL, 0, WORLD, &pair[1]);
    CALL(MPI_Waitall, 2, pair, MPI_STATUSES_IGNORE);
    CALL(MPI_Send_init, out, ROOM, MPI_INT, MPI_PROC_NULL, 0, WORLD, &pair[0]);
    CALL(MPI_Start, &pair[0]);
    CALL(MPI_Wait, &pair[0], MPI_STATUS_IGNORE);
    CALL(MPI_Request_free, &pair[0]);
    CALL(MPI_Mprobe, MPI_PROC_NULL, 0, WORLD, &message, MPI_STATUS_IGNORE);
    CHECK(message == MPI_MESSAGE_NO_PROC);
    CALL(MPI_Mrecv, in[0], ROOM, MPI_INT, &message, MPI_STATUS_IGNORE);
    /* The edge of a halo exchange: rank 0 only sends, and rank 1 only receives. */
    COUNTED(INTS(3), MPI_Sendrecv, out, 3, MPI_INT, rank == 0 ? 1 : MPI_PROC_NULL, 0, in[0], ROOM,
            MPI_INT, rank == 1 ? 0 : MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
}

static void null_requests(void)
{
    MPI_Request none[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    int index, done;

    CALL(MPI_Wait, none, MPI_STATUS_IGNORE);
    CALL(MPI_Waitall, 0, NULL, MPI_STATUSES_IGNORE);
    CALL(MPI_Testany, 2, none, &index, &done, MPI_STATUS_IGNORE);
    CHECK(done && index == MPI_UNDEFINED);
    CALL(MPI_Waitsome, 2, none, &done, &index, MPI_STATUSES_IGNORE);
    CHECK(done == MPI_UNDEFINED);
}

static void communicator_freed_first(void)
{
    MPI_Request pair[2];
    MPI_Comm copy;

    CALL(MPI_Comm_dup, WORLD, &copy);
    COUNTED(INTS(4), MPI_Irecv, in[0], ROOM, MPI_INT, MPI_ANY_SOURCE, 0, copy, &pair[0]);
    COUNTED(INTS(4), MPI_Isend, out, 4, MPI_INT, next, 0, copy, &pair[1]);
    CALL(MPI_Comm_free, &copy);
    CALL(MPI_Waitall, 2, pair, MPI_STATUSES_IGNORE);
    CHECK(came_from(previous, 0, in[0], 4));
}

static void lifetimes(void)
{
    fill(out, ROOM);
    persistent();
    cancelled();
    freed();
    completions();
    null_process();
    null_requests();
    communicator_freed_first();
}

const struct mode modes[] = {{"lifetimes", lifetimes}, {NULL, NULL}};

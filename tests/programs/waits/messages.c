/* messages SCENARIO: rank 0 waits for messages from the other ranks, in one of many ways.
 * A late message also stalls after its send has begun, so the wait is only a part of the call:
 * matching it with too late a send shows as clearly as with too early a one. */
#include "tests/programs/waits/truth.h"

enum {
    ROUNDS = 3,
    MAX_RANKS = 8,
    LENGTH = 1 << 16,
    TAG = 7,
    OTHER_TAG = 8
};
static const double delay = 0.06, stall = 0.02;

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

/* Large and with gaps, so that it moves only while its sender is inside MPI. */
static MPI_Datatype bulky;
/* A message's first number is the event of its send. */
static int data[MAX_RANKS][2 * LENGTH];

static void stall_then_wait(MPI_Request *request)
{
    idle(stall);
    MPI_Wait(request, IGNORE);
}

static void send_late(int event, int tag)
{
    MPI_Request request;

    data[0][0] = event;
    idle(rank * delay);
    arrive(event);
    MPI_Isend(data[0], 1, bulky, 0, tag, WORLD, &request);
    stall_then_wait(&request);
}

static void send_now(int tag)
{
    MPI_Send(&rank, 1, MPI_INT, 0, tag, WORLD);
}

static void one_sender(int round)
{
    send_late(round, TAG);
}

static void each_sender(int round)
{
    send_late(round * size + rank, rank);
}

static void early_then_late(int round)
{
    send_now(TAG);
    send_late(round, TAG);
}

static void two_tags(int round)
{
    send_now(OTHER_TAG);
    send_late(round, TAG);
}

static void after_a_meeting(int round)
{
    meet();
    send_late(round, TAG);
}

static void persistent_sender(int round)
{
    static MPI_Request request;

    if (round == 0)
        MPI_Send_init(data[0], 1, bulky, 0, TAG, WORLD, &request);
    idle(delay);
    arrive(round);
    MPI_Start(&request);
    stall_then_wait(&request);
    if (round == ROUNDS - 1)
        MPI_Request_free(&request);
}

static void early_but_stalled(int round)
{
    MPI_Request request;

    arrive(round);
    MPI_Isend(data[0], 1, bulky, 0, TAG, WORLD, &request);
    idle(delay);
    stall_then_wait(&request);
}

static void late_receive(int round)
{
    idle(delay);
    arrive(round);
    MPI_Recv(data[0], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, IGNORE);
}

static void receive(int round)
{
    WAIT("LateSender", round, MPI_Recv(data[0], 1, bulky, 1, TAG, WORLD, IGNORE));
}

static void receive_wildcards(int round)
{
    int *in = data[round];

    for (int other = 1; other < size; other++)
        WAIT("LateSender", *in, MPI_Recv(in, 1, bulky, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, IGNORE));
}

/* The receive that was posted first gets the early message, whichever is waited for first. */
static void wait_out_of_order(int round)
{
    MPI_Request first, second;

    MPI_Irecv(data[0], 1, bulky, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &first);
    MPI_Irecv(data[1], 1, bulky, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &second);
    WAIT("LateSender", round, MPI_Wait(&second, IGNORE));
    MPI_Wait(&first, IGNORE);
}

static void receive_second_tag_first(int round)
{
    receive(round);
    MPI_Recv(data[0], 1, MPI_INT, 1, OTHER_TAG, WORLD, IGNORE);
}

static void post_all(MPI_Request *requests)
{
    for (int other = 1; other < size; other++)
        MPI_Irecv(data[other - 1], 1, bulky, other, MPI_ANY_TAG, WORLD, &requests[other - 1]);
}

static void wait_for_all(int round)
{
    MPI_Request requests[MAX_RANKS];
    MPI_Status statuses[MAX_RANKS];

    post_all(requests);
    WAIT("LateSender", round, MPI_Waitall(size - 1, requests, statuses));
}

static void wait_for_any(int round)
{
    MPI_Request requests[MAX_RANKS];
    int index;

    (void)round;
    post_all(requests);
    for (int other = 1; other < size; other++)
        WAIT("LateSender", data[index][0], MPI_Waitany(size - 1, requests, &index, IGNORE));
}

static void persistent_receiver(int round)
{
    static MPI_Request request;

    if (round == 0)
        MPI_Recv_init(data[0], 1, bulky, 1, TAG, WORLD, &request);
    MPI_Start(&request);
    WAIT("LateSender", round, MPI_Wait(&request, IGNORE));
    if (round == ROUNDS - 1)
        MPI_Request_free(&request);
}

static void cancel_then_receive(int round)
{
    MPI_Request request;
    MPI_Status status;
    int cancelled;

    MPI_Irecv(data[0], 1, bulky, 1, TAG, WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
    MPI_Test_cancelled(&status, &cancelled);
    if (!cancelled)
        stop("the receive was not cancelled");
    meet();
    receive(round);
}

static void probe_then_receive(int round)
{
    WAIT("LateSender", round, MPI_Probe(MPI_ANY_SOURCE, TAG, WORLD, IGNORE));
    MPI_Recv(data[0], 1, bulky, 1, TAG, WORLD, IGNORE);
}

static void matched_probe(int round)
{
    MPI_Message message;

    WAIT("LateSender", round, MPI_Mprobe(1, MPI_ANY_TAG, WORLD, &message, IGNORE));
    MPI_Mrecv(data[0], 1, bulky, &message, IGNORE);
}

static void send_and_receive(int round)
{
    int *in = data[0], *out = data[1], nobody = MPI_PROC_NULL;
    MPI_Comm comm = WORLD;

    /* clang-format off */
    WAIT("LateSender", round, MPI_Sendrecv(out, 1, bulky, nobody, 0, in, 1, bulky, 1, TAG, comm, IGNORE));
    /* clang-format on */
}

static void receive_after_the_send(int round)
{
    idle(stall);
    receive(round);
}

static void synchronous_send(int round)
{
    WAIT("LateReceiver", round, MPI_Ssend(data[0], 1, MPI_INT, 1, TAG, WORLD));
}

static void wait_for_send(int round)
{
    MPI_Request request;

    MPI_Issend(data[0], 1, MPI_INT, 1, TAG, WORLD, &request);
    WAIT("LateReceiver", round, MPI_Wait(&request, IGNORE));
}

static const struct scenario {
    const char *name;
    void (*rank_0)(int round), (*others)(int round);
} scenarios[] = {
    {"wildcards", receive_wildcards, each_sender},
    {"out_of_order", wait_out_of_order, early_then_late},
    {"tags", receive_second_tag_first, two_tags},
    {"waitall", wait_for_all, one_sender},
    {"waitany", wait_for_any, each_sender},
    {"persistent", persistent_receiver, persistent_sender},
    {"cancelled", cancel_then_receive, after_a_meeting},
    {"probe", probe_then_receive, one_sender},
    {"mprobe", matched_probe, one_sender},
    {"sendrecv", send_and_receive, one_sender},
    {"stalled", receive_after_the_send, early_but_stalled},
    {"ssend", synchronous_send, late_receive},
    {"issend", wait_for_send, late_receive},
    {NULL, NULL, NULL},
};

int main(int argc, char **argv)
{
    const struct scenario *scenario = scenarios;

    join();
    while (scenario->name && !is(argv[1], scenario->name))
        scenario++;
    if (argc != 2 || !scenario->name || size > MAX_RANKS)
        stop("usage: messages SCENARIO, on at most 8 ranks");
    MPI_Type_vector(LENGTH, 1, 2, MPI_INT, &bulky);
    MPI_Type_commit(&bulky);
    for (int round = 0; round < ROUNDS; round++) {
        meet();
        (rank == 0 ? scenario->rank_0 : scenario->others)(round);
    }
    MPI_Type_free(&bulky);
    print_truth(ROUNDS * size);
}

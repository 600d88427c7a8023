/* million brief|rare: rank 1 sends rank 0 a million messages, each with a new tag.
 * brief: each comes a few microseconds late. rare: ten come very late, and between them the
 * receiver is the slower one. */
#include "tests/programs/waits/truth.h"

enum {
    MESSAGES = 1000000,
    BURST = MESSAGES / 10
};
static const double brief_delay = 4e-6, rare_delay = 0.15, receiver_lag = 2e-7;

static void send_all(bool rare)
{
    for (int tag = 0; tag < MESSAGES; tag++) {
        if (!rare)
            work(brief_delay);
        else if (tag % BURST == BURST / 2)
            idle(rare_delay);
        arrive(tag);
        MPI_Send(&tag, 1, MPI_INT, 0, tag, MPI_COMM_WORLD);
    }
}

static void receive_all(bool rare)
{
    MPI_Status status;

    for (int tag = 0, in; tag < MESSAGES; tag++) {
        if (rare)
            work(receiver_lag);
        WAIT("LateSender", in, MPI_Recv(&in, 1, MPI_INT, 1, tag, MPI_COMM_WORLD, &status));
    }
}

int main(int argc, char **argv)
{
    /* A page fault between the log's clock and the call would count as waiting. */
    memset(arrivals, 0, sizeof arrivals);
    memset(&times, 0, sizeof times);
    join();
    bool rare = is(argv[1], "rare");

    if (argc != 2 || size != 2 || !(rare || is(argv[1], "brief")))
        stop("usage: million brief|rare, on 2 ranks");
    if (rank == 0)
        receive_all(rare);
    else
        send_all(rare);
    print_truth(MESSAGES);
}

/* callers [QUIET_SECONDS]: rank 0 receives at one site from two callers, and waits only under the
 * one that calls less often. Both ranks also make calls that cost nothing. With QUIET_SECONDS,
 * that long a time without waiting comes first. */
#include "tests/programs/waits/truth.h"

enum {
    ROUNDS = 50,
    EARLY_MESSAGES = 5
};
static const double delay = 0.02;

static int events;

/* Its callers count the event afterwards, which keeps their call from becoming a jump. */
static __attribute__((noinline)) void transfer(void)
{
    int value = 0;
    MPI_Status status;

    if (rank == 0) {
        WAIT("LateSender", events, MPI_Recv(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &status));
    } else {
        arrive(events);
        MPI_Send(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    }
}

static __attribute__((noinline)) void solve(void)
{
    if (rank == 1)
        idle(delay);
    transfer(); /* waits */
    events++;
}

static __attribute__((noinline)) void monitor(void)
{
    for (int message = 0; message < EARLY_MESSAGES; message++) {
        transfer();
        events++;
    }
}

static __attribute__((noinline)) void talk_to_self(void)
{
    int value = 0, sum;

    MPI_Allreduce(&value, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_SELF); /* harmless */
}

int main(int argc, char **argv)
{
    double quiet = argc > 1 ? strtod(argv[1], NULL) : 0;

    join();
    if (size != 2)
        stop("usage: callers [QUIET_SECONDS], on 2 ranks");
    while (now() < times.started + quiet) {
        talk_to_self();
        idle(delay);
    }
    meet();
    for (int round = 0; round < ROUNDS; round++) {
        solve(); /* the step */
        monitor();
        talk_to_self();
        idle(delay / 4);
    }
    print_truth(events);
}

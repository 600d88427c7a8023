/* On three ranks, each is late once: 2 with its messages, 0 for a barrier, 1 for an allreduce. */
#include <time.h>

/* The log needs a clock that all hosts of the testbed share. */
#undef CLOCK_MONOTONIC
#define CLOCK_MONOTONIC CLOCK_REALTIME

#include "tests/programs/waits/truth.h"

static void arrive_late_on(int late_rank, int event)
{
    if (rank != late_rank)
        return;
    idle(heavy);
    arrive(event);
}

static void send_late(int event)
{
    MPI_Comm world = MPI_COMM_WORLD;

    if (rank == 2) {
        idle(heavy);
        for (int other = 0; other < 2; other++) {
            arrive(event + other);
            MPI_Send(NULL, 0, MPI_INT, other, 0, world);
        }
    } else {
        WAIT("LateSender", event + rank,
             MPI_Recv(NULL, 0, MPI_INT, 2, 0, world, MPI_STATUS_IGNORE));
    }
}

int main(void)
{
    int events = 0;
    int in = 0;
    int out;

    join();
    for (int step = 0; step < STEPS; step++, events += 4) {
        send_late(events);
        arrive_late_on(0, events + 2);
        WAIT("WaitAtBarrier", events + 2, MPI_Barrier(MPI_COMM_WORLD));
        arrive_late_on(1, events + 3);
        WAIT("WaitAtNxN", events + 3,
             MPI_Allreduce(&in, &out, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD));
    }
    print_truth(events);
}

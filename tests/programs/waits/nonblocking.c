/* Rank 0 is late for one non-blocking collective of each kind. The others work a little between
 * their start and their wait, and that time is no waiting. */
#include "tests/programs/waits/truth.h"

enum {
    BARRIER,
    ALLREDUCE,
    BCAST,
    REDUCE,
    SCAN,
    EVENTS
};
static const double delay = 0.16, overlap = 0.03;

static void before(int event)
{
    meet();
    if (rank == 0) {
        idle(delay);
        arrive(event);
    }
}

static void overlap_work(void)
{
    if (rank != 0)
        idle(overlap);
}

int main(void)
{
    int value = 1, sum;
    MPI_Request request;
    MPI_Status status;

    join();
    before(BARRIER);
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    overlap_work();
    WAIT("WaitAtBarrier", BARRIER, MPI_Wait(&request, &status));

    before(ALLREDUCE);
    MPI_Iallreduce(&value, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
    overlap_work();
    WAIT("WaitAtNxN", ALLREDUCE, MPI_Waitall(1, &request, &status));

    before(BCAST);
    MPI_Ibcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD, &request);
    overlap_work();
    WAIT("LateRoot", BCAST, MPI_Wait(&request, &status));

    before(REDUCE);
    MPI_Ireduce(&value, &sum, 1, MPI_INT, MPI_SUM, 1, MPI_COMM_WORLD, &request);
    overlap_work();
    WAIT("LateProcessAtRoot", REDUCE, MPI_Wait(&request, &status));

    before(SCAN);
    MPI_Iscan(&value, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
    overlap_work();
    WAIT("WaitAtScan", SCAN, MPI_Wait(&request, &status));

    print_truth(EVENTS);
}

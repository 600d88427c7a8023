/* MpiPolling: the other ranks test for rank 0's message in a tight loop, and only then do work
 * that does not need it.
 * Fixed: they do a piece of that work between two tests. */
#include "example.h"

enum {
    PIECES = 50
};
static const double piece = 0.005;

static void work_then_send(void)
{
    double value = 1;

    work(PIECES * piece);
    enter();
    for (int other = 1; other < size; other++)
        MPI_Send(&value, 1, MPI_DOUBLE, other, 0, MPI_COMM_WORLD);
    leave();
}

static void receive_and_work(void)
{
    double value;
    int arrived = 0, done = 0;
    MPI_Request request;

    MPI_Irecv(&value, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &request);
    for (; fixed && !arrived && done < PIECES; done++) {
        work(piece);
        MPI_Test(&request, &arrived, MPI_STATUS_IGNORE);
    }
    enter();
    while (!arrived)
        MPI_Test(&request, &arrived, MPI_STATUS_IGNORE); /* culprit */
    leave();
    work((PIECES - done) * piece);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    if (rank == 0)
        work_then_send();
    else
        receive_and_work();
    finish(0, 1);
}

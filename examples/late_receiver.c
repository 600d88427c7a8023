/* LateReceiver: each even rank sends a block that is too large for MPI to buffer, and cannot
 * start its work until the next rank has finished its own and receives.
 * Fixed: it sends with MPI_Isend and works before it waits. */
#include "example.h"

enum {
    LENGTH = 32768
};
static double block[LENGTH];
static const double task = 0.25;

static void send_then_work(int partner)
{
    enter();
    MPI_Send(block, LENGTH, MPI_DOUBLE, partner, 0, MPI_COMM_WORLD); /* culprit */
    leave();
    work(task);
}

static void send_while_working(int partner)
{
    MPI_Request request;

    MPI_Isend(block, LENGTH, MPI_DOUBLE, partner, 0, MPI_COMM_WORLD, &request);
    work(task);
    enter();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    leave();
}

static void work_then_receive(int partner)
{
    work(task);
    enter();
    MPI_Recv(block, LENGTH, MPI_DOUBLE, partner, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    leave();
}

int main(int argc, char **argv)
{
    start(argc, argv);
    int partner = (rank ^ 1) < size ? rank ^ 1 : MPI_PROC_NULL;

    if (rank % 2 == 1)
        work_then_receive(partner);
    else if (fixed)
        send_while_working(partner);
    else
        send_then_work(partner);
    finish(partner, partner == MPI_PROC_NULL ? 0 : 1);
}

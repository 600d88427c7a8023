/* No bottleneck: all ranks work equally long, and exchange little. */
#include "example.h"

int main(int argc, char **argv)
{
    double edge = 1, sum = 0;

    start(argc, argv);
    for (int step = 0; step < STEPS; step++) {
        work(heavy);
        MPI_Sendrecv_replace(&edge, 1, MPI_DOUBLE, right, 0, left, 0, MPI_COMM_WORLD,
                             MPI_STATUS_IGNORE);
        enter();
        MPI_Allreduce(&edge, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        leave();
    }
    finish(0, size);
}

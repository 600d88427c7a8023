/* LateSender: rank 0 has more work, so the others wait for its message.
 * Fixed: the work is shared out evenly. */
#include "example.h"

int main(int argc, char **argv)
{
    double value = 1;

    start(argc, argv);
    for (int step = 0; step < STEPS; step++) {
        work(fixed ? even_share() : heavy_on(0));
        enter();
        if (rank == 0)
            for (int other = 1; other < size; other++)
                MPI_Send(&value, 1, MPI_DOUBLE, other, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(&value, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* culprit */
        leave();
    }
    finish(0, 1);
}

/* LateProcessAtRoot: the last rank has more work, so the root waits for its part of a sum.
 * Fixed: the root and the others take over some of that work. */
#include "example.h"

int main(int argc, char **argv)
{
    double part = 1, sum = 0;

    start(argc, argv);
    for (int step = 0; step < STEPS; step++) {
        work(fixed ? even_share() : heavy_on(size - 1));
        enter();
        MPI_Reduce(&part, &sum, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD); /* culprit */
        leave();
    }
    finish(0, rank == 0 ? size : 0);
}

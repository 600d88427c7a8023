/* WaitAtNxN: the last rank has more work, so all others wait for it in a global sum.
 * Fixed: the work is shared out evenly. */
#include "example.h"

int main(int argc, char **argv)
{
    double part = 1, sum = 0;

    start(argc, argv);
    for (int step = 0; step < STEPS; step++) {
        work(fixed ? even_share() : heavy_on(size - 1));
        enter();
        MPI_Allreduce(&part, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); /* culprit */
        leave();
    }
    finish(0, size);
}

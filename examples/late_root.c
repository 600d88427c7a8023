/* LateRoot: rank 0 alone prepares each step, while the others wait in its broadcast.
 * Fixed: the preparation is shared out. */
#include "example.h"

int main(int argc, char **argv)
{
    double time_step = 0.1;

    start(argc, argv);
    for (int step = 0; step < STEPS; step++) {
        work(fixed ? even_share() : heavy_on(0));
        enter();
        MPI_Bcast(&time_step, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD); /* culprit */
        leave();
    }
    finish(0, 1);
}

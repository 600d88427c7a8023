/* WaitAtBarrier: rank 0 has more work, so all others wait for it in a barrier.
 * Fixed: the work is shared out evenly. */
#include "example.h"

int main(int argc, char **argv)
{
    start(argc, argv);
    for (int step = 0; step < STEPS; step++) {
        work(fixed ? even_share() : heavy_on(0));
        enter();
        MPI_Barrier(MPI_COMM_WORLD); /* culprit */
        leave();
    }
    finish(0, size);
}

/* RmaWait: rank 0 has more work, so all others wait for it at the fence that ends each epoch.
 * Fixed: the work is shared out evenly. */
#include "example.h"

int main(int argc, char **argv)
{
    double edge = 1, *halo;
    MPI_Win window;

    start(argc, argv);
    MPI_Win_allocate(sizeof edge, sizeof edge, MPI_INFO_NULL, MPI_COMM_WORLD, &halo, &window);
    MPI_Win_fence(0, window);
    for (int step = 0; step < STEPS; step++) {
        work(fixed ? even_share() : heavy_on(0));
        MPI_Put(&edge, 1, MPI_DOUBLE, right, 0, 1, MPI_DOUBLE, window);
        enter();
        MPI_Win_fence(0, window); /* culprit */
        leave();
    }
    MPI_Win_free(&window);
    finish(0, size);
}

/* LargeMessages: each rank sends its whole grid to a neighbour that needs only the first row.
 * Fixed: it sends that row. */
#include "example.h"

enum {
    ROW = 2048,
    GRID = ROW * ROW,
    SWEEPS = 20
};
static double mine[GRID], theirs[GRID];

int main(int argc, char **argv)
{
    start(argc, argv);
    int count = fixed ? ROW : GRID;

    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        work(0.01);
        enter();
        MPI_Sendrecv(mine, count, MPI_DOUBLE, right, 0, /* culprit */
                     theirs, count, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        leave();
    }
    finish(left, 1);
}

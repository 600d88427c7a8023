/* WaitAtScan: rank 0 has more work, and every higher rank needs its count for a running sum.
 * Fixed: the work is shared out evenly. */
#include "example.h"

int main(int argc, char **argv)
{
    int count = 1, offset = 0;

    start(argc, argv);
    for (int step = 0; step < STEPS; step++) {
        work(fixed ? even_share() : heavy_on(0));
        enter();
        MPI_Scan(&count, &offset, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); /* culprit */
        leave();
    }
    finish(0, rank);
}

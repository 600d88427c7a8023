/* SmallMessages: the ranks pass an array round a ring, one value at a time.
 * Fixed: one message carries the whole array. */
#include "example.h"

enum {
    LENGTH = 100000
};
static double out[LENGTH], in[LENGTH];

int main(int argc, char **argv)
{
    start(argc, argv);
    int piece = fixed ? LENGTH : 1;

    for (int step = 0; step < STEPS; step++) {
        work(light);
        for (int i = 0; i < LENGTH; i += piece) {
            enter();
            MPI_Sendrecv(&out[i], piece, MPI_DOUBLE, right, 0, /* culprit */
                         &in[i], piece, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            leave();
        }
    }
    finish(left, 1);
}

/* MpiTime: nobody is late and the messages are of middling size, but the ranks share their
 * tables after every little update.
 * Fixed: they share them once, when all updates are done. */
#include "example.h"

enum {
    LENGTH = 32768
};
static double table[LENGTH];
static const double task = 0.36;

int main(int argc, char **argv)
{
    start(argc, argv);
    int exchanges = fixed ? 1 : 3000;

    for (int exchange = 0; exchange < exchanges; exchange++) {
        work(task / exchanges);
        enter();
        MPI_Allreduce(MPI_IN_PLACE, table, LENGTH, MPI_DOUBLE, MPI_MAX, /* culprit */
                      MPI_COMM_WORLD);
        leave();
    }
    finish(0, size);
}

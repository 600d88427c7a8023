/* OmpCritical: each element is computed inside the critical section that adds it to the matrix.
 * Fixed: only the adding is critical. */
#include "example.h"

enum {
    ITEMS = 240
};

/* Seconds for each item. */
static const double computing = 0.0008, adding = 0.00001;

static void assemble(void)
{
#pragma omp parallel for schedule(dynamic)
    for (int item = 0; item < ITEMS; item++) {
        work(fixed ? computing : computing / 8);
#pragma omp critical /* culprit */
        {
            log_wait();
            work(fixed ? adding : computing * 7 / 8 + adding);
        }
    }
}

int main(int argc, char **argv)
{
    start(argc, argv);
    assemble();
    finish();
}

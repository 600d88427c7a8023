/* OmpSequentialOrdered: records are compressed inside the block that writes them in order.
 * Fixed: only the writing is ordered. */
#include "example.h"

enum {
    ITEMS = 240
};

/* Seconds for each item. */
static const double compressing = 0.0008, writing = 0.00001;

static void save(void)
{
#pragma omp parallel for ordered schedule(static, 1)
    for (int item = 0; item < ITEMS; item++) {
        work(fixed ? compressing : 0);
#pragma omp ordered /* culprit */
        {
            log_wait();
            work(fixed ? writing : compressing + writing);
        }
    }
}

int main(int argc, char **argv)
{
    start(argc, argv);
    save();
    finish();
}

/* OmpFrequentAtomic: every event is added to a shared total at once.
 * Fixed: a thread adds up a batch by itself first. */
#include "example.h"

enum {
    BATCH = 100000
};

static long total;

static void tally(void)
{
    lap();
    for (int event = 0; event < BATCH; event++) {
#pragma omp atomic
        total += event % 4; /* culprit */
    }
    log_wait();
}

static void tally_privately(void)
{
    long mine = 0;

    lap();
    for (int event = 0; event < BATCH; event++)
        mine += event % 4;
    log_work();
#pragma omp atomic
    total += mine;
    log_wait();
}

int main(int argc, char **argv)
{
    start(argc, argv);
#pragma omp parallel
    while (running()) {
        if (fixed)
            tally_privately();
        else
            tally();
    }
    finish();
}

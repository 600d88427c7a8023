/* OmpTaskTooFine: each particle is a task, which costs more to manage than to run.
 * Fixed: a task moves a thousand particles. */
#include "example.h"

enum {
    PARTICLES = 2000
};

static const double particle_seconds = 2.5e-7;

static void move(void)
{
    int grain = fixed ? PARTICLES / 2 : 1;

#pragma omp parallel
#pragma omp single
    while (running())
        for (int first = 0; first < PARTICLES; first += grain) {
#pragma omp task /* culprit */
            work(grain * particle_seconds);
        }
}

int main(int argc, char **argv)
{
    start(argc, argv);
    move();
    finish();
}

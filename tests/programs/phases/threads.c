/* An uneven loop of two OpenMP threads, between a start-up and a shutdown; with -DHYBRID, on uneven
 * ranks too. Sleeping stands for work, so that four threads keep their timing on two cores. */
#include "phases.h"

#include <omp.h>
#ifdef HYBRID
#include <mpi.h>
#define WITH_MPI(call) call
#else
#define WITH_MPI(call)
#endif

enum {
    ITERATIONS = 29
};

static int rank;

/* Thread 1 has the given work, and thread 0 that share of it. */
static void share(double milliseconds, double of_thread_0)
{
    int thread = omp_get_thread_num();
    double began = now();

    nap(thread == 0 ? of_thread_0 * milliseconds : milliseconds);
    log_useful(thread, began);
}

static void iterate(void)
{
#pragma omp parallel num_threads(2) /* the uneven region */
    share(rank == 0 ? 6 : 12, 0.4);
#pragma omp parallel num_threads(2)
    share(2, 1);
    WITH_MPI(TIMED(MPI_Barrier(MPI_COMM_WORLD)));
}

int main(void)
{
    WITH_MPI(MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &(int){0}));
    WITH_MPI(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
    log_begin("run");
    log_begin("start-up");
#pragma omp parallel num_threads(2)
    share(80, 1);
    log_end("start-up");
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        log_begin("main loop");
        iterate();
        log_end("main loop");
    }
    log_begin("shutdown");
#pragma omp parallel num_threads(2)
    share(80, 0.1);
    log_end("shutdown");
    log_end("run");
    print_log(rank, 2);
    WITH_MPI(MPI_Finalize());
}

/* usage: hybrid MODE..., on 2 ranks of 2 threads. It is rank 1 that waits. */
#include "planted.h"

#include <mpi.h>

static int rank;

/* One message, which rank 0 sends late. */
static void exchange(void)
{
    double entered = now(), sent = entered;

    if (rank == 0) {
        MPI_Send(&sent, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
        return;
    }
    MPI_Recv(&sent, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    log_wait(0, sent - entered, now() - sent);
}

/* Keeps both threads of rank 0 equally busy. */
static void hold_up_rank_0(void)
{
    double started = now();

    if (rank == 1)
        return;
    nap(LONG_NAP_MS);
    log_wait(omp_get_thread_num(), 0, now() - started - 1e-3 * LONG_NAP_MS);
}

static void mpi_in_master(void)
{
#pragma omp parallel
    {
        hold_up_rank_0();
#pragma omp master
        exchange();
#pragma omp barrier
        nap(1);
    }
}

static void mpi_between_regions(void)
{
#pragma omp parallel
    hold_up_rank_0();
    exchange();
#pragma omp parallel
    nap(1);
}

static void uneven_rank(void)
{
    if (rank == 1) {
        uneven_region(2);
        return;
    }
#pragma omp parallel
    hold_up_rank_0();
}

static const struct mode modes[] = {
    {"mpi_in_master", mpi_in_master},
    {"mpi_between_regions", mpi_between_regions},
    {"uneven_rank", uneven_rank},
    {NULL, NULL},
};

int main(int argc, char **argv)
{
    int provided = 0, threads = 0;

    if (getenv("REGION_BEFORE_INIT")) {
#pragma omp parallel reduction(+ : threads)
        threads++;
    }
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 1; i < argc; i++)
        run_mode(modes, argv[i]);
    printf("rank %d had %d threads before MPI_Init\n", rank, threads);
    MPI_Finalize();
}

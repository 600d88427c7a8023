/* usage: patterns PATTERN ITERATIONS, on 2 ranks. Prints the nanoseconds of one operation. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int rank;
static double sent = 1, received;

static void hello(void)
{
}

static void iprobe(void)
{
    int found;

    MPI_Iprobe(1 - rank, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

static void pingpong(void)
{
    if (rank == 0)
        MPI_Send(&sent, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
    MPI_Recv(&received, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1)
        MPI_Send(&sent, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
}

static void exchange(void)
{
    MPI_Request requests[2];

    MPI_Irecv(&received, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(&sent, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void allreduce(void)
{
    MPI_Allreduce(&sent, &received, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static const struct pattern {
    const char *name;
    void (*step)(void);
    int operations; /* in one step */
} patterns[] = {
    {"hello", hello, 1},       {"iprobe", iprobe, 1},       {"pingpong", pingpong, 2},
    {"exchange", exchange, 1}, {"allreduce", allreduce, 1},
};

static double seconds_of(const struct pattern *pattern, long iterations)
{
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    for (long i = 0; i < iterations; i++)
        pattern->step();
    return MPI_Wtime() - start;
}

int main(int argc, char **argv)
{
    const struct pattern *pattern = NULL;
    long iterations = argc == 3 ? strtol(argv[2], NULL, 10) : 0;

    for (size_t i = 0; iterations > 0 && i < sizeof patterns / sizeof *patterns; i++)
        if (!strcmp(argv[1], patterns[i].name))
            pattern = &patterns[i];
    if (!pattern) {
        fputs("usage: patterns hello|iprobe|pingpong|exchange|allreduce ITERATIONS\n", stderr);
        return 2;
    }
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    seconds_of(pattern, iterations / 10); /* warms up */
    double seconds = seconds_of(pattern, iterations);
    if (rank == 0)
        printf("nanoseconds %.3f\n", 1e9 * seconds / (double)(iterations * pattern->operations));
    MPI_Finalize();
}

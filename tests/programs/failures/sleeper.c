/* sleeper ROUNDS [HOLD]: passes a number round a ring, and sleeps most of the time so that many
 * runs fit on one machine. Each rank sends ROUNDS messages, and rank 0 prints a line for each.
 * Before round HOLD, each rank makes the file ready.RANK and waits for the file "go".
 * After MPI_Finalize it makes done.RANK. Both files hold its process id. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int rank, ranks;

static void make_file(const char *kind)
{
    char name[32];

    snprintf(name, sizeof name, "%s.%d", kind, rank);
    FILE *file = fopen(name, "w");
    if (!file || fprintf(file, "%d\n", getpid()) < 0 || fclose(file) != 0)
        exit(EXIT_FAILURE);
}

static void hold(void)
{
    make_file("ready");
    while (access("go", F_OK) != 0)
        usleep(20000);
}

static unsigned pass_on(unsigned value)
{
    MPI_Send(&value, 1, MPI_UNSIGNED, (rank + 1) % ranks, 0, MPI_COMM_WORLD);
    usleep(25000);
    MPI_Recv(&value, 1, MPI_UNSIGNED, (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
    return value * 31 + rank;
}

int main(int argc, char **argv)
{
    long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    unsigned value = 1;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (long round = 0; round < rounds; round++) {
        if (argc > 2 && round == strtol(argv[2], NULL, 10))
            hold();
        value = pass_on(value);
        if (round % 10 == 0)
            MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_UNSIGNED, MPI_SUM, MPI_COMM_WORLD);
        if (rank == 0 && (printf("round %ld: %u\n", round, value) < 0 || fflush(stdout) != 0))
            return EXIT_FAILURE;
    }
    MPI_Finalize();
    make_file("done");
    return EXIT_SUCCESS;
}

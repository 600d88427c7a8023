/* Prints the number of ranks. With the argument "forever" rank 1 is then late for one barrier
 * after another; with a number, that is the exit status. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    const char *ending = argc > 1 ? argv[1] : "0";
    int rank;
    int size;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        printf("size %d\n", size);
    fflush(stdout);
    while (strcmp(ending, "forever") == 0) {
        if (rank == 1)
            usleep(10000);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return (int)strtol(ending, NULL, 10);
}

/* Rank 0 reaches MPI_Finalize long before the others. */
#include <mpi.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank > 0)
        sleep(1);
    MPI_Finalize();
}

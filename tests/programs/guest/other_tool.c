/* Somebody else's PMPI tool: counts a few calls and prints the counts at the end. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

static int inits, sends, waits;

int MPI_Init(int *argc, char ***argv)
{
    inits++;
    return PMPI_Init(argc, argv);
}

/* Still has work to do after the call. */
int MPI_Send(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm)
{
    const int result = PMPI_Send(buffer, count, type, to, tag, comm);

    sends += result == MPI_SUCCESS;
    return result;
}

/* Ends in a tail call. */
int MPI_Wait(MPI_Request *request, MPI_Status *status)
{
    waits++;
    return PMPI_Wait(request, status);
}

int MPI_Finalize(void)
{
    dprintf(STDOUT_FILENO, "other tool: %d inits, %d sends, %d waits\n", inits, sends, waits);
    return PMPI_Finalize();
}

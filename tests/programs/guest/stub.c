#include "tests/programs/guest/stub.h"

#include <string.h>

static int calls;

int MPI_Init(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    calls++;
    return 0;
}

int MPI_Allreduce(const int *out, int *in, int count, int type, int operation, int comm)
{
    calls++;
    memcpy(in, out, count * sizeof *in);
    return type != STUB_INT || operation != STUB_SUM || comm != STUB_WORLD;
}

int MPI_Finalize(void)
{
    calls++;
    return 0;
}

void mpi_barrier_(const int *comm, int *error)
{
    calls++;
    *error = *comm != STUB_WORLD;
}

int stub_calls(void)
{
    return calls;
}

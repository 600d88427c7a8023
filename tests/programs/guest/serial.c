/* A program, or a library for loader.c, that is linked with the stand-in for MPI. */
#include "tests/programs/guest/stub.h"

#include <stdio.h>
#include <unistd.h>

int main(void)
{
    const int world = STUB_WORLD, out = 42, calls_before = stub_calls();
    int in = 0, errors = MPI_Init(NULL, NULL), error = 1;

    errors += MPI_Allreduce(&out, &in, 1, STUB_INT, STUB_SUM, STUB_WORLD);
    mpi_barrier_(&world, &error);
    errors += error + MPI_Finalize();
    dprintf(STDOUT_FILENO, "stub: sum %d after %d calls\n", in, stub_calls() - calls_before);
    return errors;
}

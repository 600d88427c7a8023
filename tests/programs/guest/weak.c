/* Tells which MPI functions exist, as a library does that can run with and without MPI. Linked
 * into an MPI program with -DEARLY, it does so before that program's main. */
#include <stdio.h>
#include <unistd.h>

#define PROBE(name)                                                                                \
    do {                                                                                           \
        extern void name(void) __attribute__((weak));                                              \
        dprintf(STDOUT_FILENO, "%s is %s\n", #name, (name) ? "present" : "absent");                \
    } while (0)

__attribute__((constructor)) static void probe(void)
{
    PROBE(MPI_Init);
    PROBE(MPI_Initialized);
    PROBE(PMPI_Init);
    PROBE(MPI_Send_c);
    PROBE(MPI_Isendrecv);
    PROBE(mpi_init_);
    PROBE(mpi_barrier_f08_);
}

#ifndef EARLY
int main(void)
{
    return 4;
}
#endif

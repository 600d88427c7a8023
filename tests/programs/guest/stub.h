/* A serial stand-in for MPI, as MUMPS and LAMMPS ship one: its own handles, and no PMPI. */
#ifndef PSC_TESTS_GUEST_STUB_H
#define PSC_TESTS_GUEST_STUB_H

enum {
    STUB_WORLD = 1,
    STUB_INT = 2,
    STUB_SUM = 3
};

int MPI_Init(int *argc, char ***argv);
int MPI_Allreduce(const int *out, int *in, int count, int type, int operation, int comm);
int MPI_Finalize(void);
void mpi_barrier_(const int *comm, int *error);

/* How many of the calls above reached the stand-in. */
int stub_calls(void);

#endif

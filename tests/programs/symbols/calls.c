/* MPI calls in the shapes that optimisers give to C. */
#include "log.h"

#include <mpi.h>

static volatile int unknown = 1;

static INLINED void inner(void)
{
    NEXT_LINE_IN("inner");
    MPI_Barrier(MPI_COMM_WORLD);
    GO_ON();
}

static INLINED void outer(void)
{
    inner();
    NEXT_LINE_IN("outer");
    MPI_Barrier(MPI_COMM_WORLD);
    GO_ON();
}

/* gcc clones it for the constant argument. */
static NOT_INLINED void cloned(int count, int *buffer)
{
    NEXT_LINE_IN("cloned");
    MPI_Bcast(buffer, count, MPI_INT, 0, MPI_COMM_WORLD);
}

static NOT_INLINED __attribute__((cold)) void rarely(void)
{
    GO_ON();
}

NOT_INLINED void has_cold_part(void)
{
    if (unknown) {
        rarely();
        NEXT_LINE_IN("has_cold_part");
        MPI_Barrier(MPI_COMM_WORLD);
    }
    GO_ON();
}

NOT_INLINED void ends_in_profiling_call(void)
{
    NEXT_LINE_IN("ends_in_profiling_call");
    PMPI_Barrier(MPI_COMM_WORLD);
}

NOT_INLINED void ends_in_either(int choice)
{
    if (choice) {
        NEXT_LINE_IN("ends_in_either");
        MPI_Barrier(MPI_COMM_WORLD);
    } else {
        NEXT_LINE_IN("ends_in_either");
        MPI_Finalize();
    }
}

NOT_INLINED void ends_in_function(void)
{
    GO_ON();
    end_in_other_unit();
}

int main(void)
{
    int value = 0;

    outer();
    cloned(1, &value);
    has_cold_part();
    ends_in_profiling_call();
    ends_in_either(unknown);
    ends_in_either(!unknown);
    end_in_other_unit();
    ends_in_function();
#ifdef _OPENMP
#pragma omp parallel num_threads(1)
#endif
    {
        NEXT_LINE_IN("main");
        MPI_Barrier(MPI_COMM_WORLD);
        GO_ON();
    }
    return 0;
}

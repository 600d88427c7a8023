#include "log.h"

#include <mpi.h>

NOT_INLINED void end_in_other_unit(void)
{
    NEXT_LINE_IN("end_in_other_unit");
    MPI_Barrier(MPI_COMM_WORLD);
}

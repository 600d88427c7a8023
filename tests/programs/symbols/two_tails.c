/* When optimised, nothing shows which of two calls was made: only the caller's line is certain. */
#include "log.h"

#include <mpi.h>

NOT_INLINED void ends_in_one_of_two(int choice)
{
    if (choice)
        MPI_Barrier(MPI_COMM_WORLD);
    else
        end_in_other_unit();
}

int main(int argc, char **argv __attribute__((unused)))
{
    NEXT_LINE_IN("main");
    ends_in_one_of_two(argc);
    return 0;
}

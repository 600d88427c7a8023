/* Prints for each MPI call: its name, its return address in the file, and what was expected. */
#include "log.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>

static char expected[200];

void expect(const char *function, int line)
{
    snprintf(expected, sizeof expected, "%d\t%s", line, function);
}

void expect_(const char *function, const int *line, size_t length)
{
    snprintf(expected, sizeof expected, "%d\t%.*s", *line, (int)length, function);
}

static int log_call(const char *call, void *address)
{
    struct link_map *module = NULL;
    Dl_info info;

    if (dladdr1(address, &info, (void **)&module, RTLD_DL_LINKMAP))
        printf("%s\t%zu\t%s\n", call, (size_t)address - module->l_addr, expected);
    return 0;
}

#define STAND_IN(symbol, call)                                                                     \
    int symbol(void)                                                                               \
    {                                                                                              \
        return log_call(#call, __builtin_return_address(0));                                       \
    }

#define ALL_BINDINGS(call, fortran)                                                                \
    STAND_IN(call, call)                                                                           \
    STAND_IN(P##call, call)                                                                        \
    STAND_IN(fortran##_, call)                                                                     \
    STAND_IN(fortran##_f08_, call)                                                                 \
    STAND_IN(fortran##_f08ts_, call)

ALL_BINDINGS(MPI_Barrier, mpi_barrier)
ALL_BINDINGS(MPI_Bcast, mpi_bcast)
ALL_BINDINGS(MPI_Finalize, mpi_finalize)
ALL_BINDINGS(MPI_Start, mpi_start)
ALL_BINDINGS(MPI_Wait, mpi_wait)

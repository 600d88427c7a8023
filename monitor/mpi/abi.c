#include "monitor/mpi/abi.h"

#include "monitor/core/thread.h"

#include <mpi.h>

#include "monitor/mpi/calls-check.h"

_Static_assert(sizeof(MPI_Status) <= sizeof((struct psc_thread *)0)->status, "room for a status");
_Static_assert(sizeof(MPI_Count) == sizeof(int64_t), "large counts are read as int64_t");

#define HANDLE(handle) ((psc_handle)(handle))

#ifdef OPEN_MPI

/* Its predefined handles are addresses of variables, to which the monitor must not link. */
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, variable) ((type)find(#variable))

#define DESCRIBE psc_abi_openmpi
#define SIGNATURE "ompi_mpi_comm_world"
#define DONE_MASK UINTPTR_MAX
#define DONE_REQUEST HANDLE(find("ompi_request_empty"))
#define STATUS_BYTES(status) ((status)->_ucount)
#define STATUS_CANCELLED(status) ((status)->_cancelled)

#else

#define DESCRIBE psc_abi_mpich
#define SIGNATURE "MPIR_Dup_fn"
/* The top two bits of a handle tell built-in objects from allocated ones. */
#define DONE_MASK 0xc0000000
#define DONE_REQUEST 0x40000000
#define STATUS_BYTES(status)                                                                       \
    ((uint64_t)((unsigned)(status)->count_hi_and_cancelled >> 1) << 32 |                           \
     (unsigned)(status)->count_lo)
#define STATUS_CANCELLED(status) ((status)->count_hi_and_cancelled & 1)

#endif

static struct psc_status read_status(const void *opaque)
{
    const MPI_Status *status = opaque;

    return (struct psc_status){STATUS_BYTES(status), STATUS_CANCELLED(status) != 0,
                               status->MPI_SOURCE, status->MPI_TAG};
}

bool DESCRIBE(struct psc_abi *abi, psc_finder *find)
{
    if (!find(SIGNATURE))
        return false;
    *abi = (struct psc_abi){
        .handle_mask = UINTPTR_MAX >> 8 * (sizeof(psc_handle) - sizeof(MPI_Comm)),
        .status_size = sizeof(MPI_Status),
        .read_status = read_status,
        .status_ignore = MPI_STATUS_IGNORE,
        .statuses_ignore = MPI_STATUSES_IGNORE,
        .in_place = MPI_IN_PLACE,
        .any_source = MPI_ANY_SOURCE,
        .any_tag = MPI_ANY_TAG,
        .proc_null = MPI_PROC_NULL,
        .root = MPI_ROOT,
        .undefined = MPI_UNDEFINED,
        .thread_multiple = MPI_THREAD_MULTIPLE,
        .cartesian = MPI_CART,
        .graph = MPI_GRAPH,
        .truncated = MPI_ERR_TRUNCATE,
        .world = HANDLE(MPI_COMM_WORLD),
        .self = HANDLE(MPI_COMM_SELF),
        .null_comm = HANDLE(MPI_COMM_NULL),
        .null_type = HANDLE(MPI_DATATYPE_NULL),
        .done_mask = DONE_MASK,
        .done_request = DONE_REQUEST,
    };
    return true;
}

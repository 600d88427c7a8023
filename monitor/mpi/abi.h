/* All that differs between the MPI libraries' binary interfaces. abi.c is compiled once against
 * each mpi.h; the rest of the monitor passes handles as words and asks here. */
#ifndef PSC_MONITOR_MPI_ABI_H
#define PSC_MONITOR_MPI_ABI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* An argument of an MPI function: each is an integer or a pointer, and travels in one word. */
typedef uintptr_t psc_word;
_Static_assert(sizeof(psc_word) == sizeof(int64_t), "MPI_Offset must fit in a word");

/* A communicator, datatype, request or the like: a pointer, or an integer without its sign. */
typedef uintptr_t psc_handle;

/* Fits in two registers. */
struct psc_status {
    uint64_t bytes : 63;
    uint64_t cancelled : 1;
    int source, tag;
};

struct psc_abi {
    psc_handle handle_mask;
    size_t status_size;
    struct psc_status (*read_status)(const void *status);
    const void *status_ignore, *statuses_ignore, *in_place;
    int any_source, any_tag, proc_null, root, undefined;
    int thread_multiple, cartesian, graph, truncated;
    psc_handle world, self, null_comm, null_type;
    /* Requests that are complete from the start share handles: those that give
     * `done_request` under `done_mask`. */
    psc_handle done_mask, done_request;
};

/* Looks a symbol up as the program sees it. */
typedef void *psc_finder(const char *name);

/* Each fills `abi` if the program's library has that interface. */
bool psc_abi_openmpi(struct psc_abi *abi, psc_finder *find);
bool psc_abi_mpich(struct psc_abi *abi, psc_finder *find);

#endif

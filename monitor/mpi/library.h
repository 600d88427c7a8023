/* The MPI library that the program initialised, and the local questions that we put to it. */
#ifndef PSC_MONITOR_MPI_LIBRARY_H
#define PSC_MONITOR_MPI_LIBRARY_H

#include "monitor/core/next.h"
#include "monitor/mpi/abi.h"

#define PSC_QUERIES(X)                                                                             \
    X(Initialized, int *)                                                                          \
    X(Query_thread, int *)                                                                         \
    X(Error_class, int, int *)                                                                     \
    X(Type_size_x, psc_handle, int64_t *)                                                          \
    X(Comm_rank, psc_handle, int *)                                                                \
    X(Comm_size, psc_handle, int *)                                                                \
    X(Comm_remote_size, psc_handle, int *)                                                         \
    X(Comm_test_inter, psc_handle, int *)                                                          \
    X(Comm_group, psc_handle, void *)                                                              \
    X(Comm_remote_group, psc_handle, void *)                                                       \
    X(Group_size, psc_handle, int *)                                                               \
    X(Group_translate_ranks, psc_handle, int, const int *, psc_handle, int *)                      \
    X(Group_free, void *)                                                                          \
    X(Topo_test, psc_handle, int *)                                                                \
    X(Cartdim_get, psc_handle, int *)                                                              \
    X(Graph_neighbors_count, psc_handle, int, int *)                                               \
    X(Dist_graph_neighbors_count, psc_handle, int *, int *, int *)

struct psc_mpi {
    struct psc_abi abi;
    int rank, size; /* in the world */
#define PSC_QUERY_POINTER(name, ...) int (*(name))(__VA_ARGS__);
    PSC_QUERIES(PSC_QUERY_POINTER)
#undef PSC_QUERY_POINTER
};
PSC_SHARED struct psc_mpi psc_mpi;

enum psc_binding {
    PSC_BOUND,
    PSC_STAND_IN, /* a serial library with MPI's names */
    PSC_UNSUPPORTED,
};

/* Binds to the library that `caller` has just initialised. */
enum psc_binding psc_mpi_bind(const void *caller);

struct psc_route {
    void *next;
    bool measured; /* the call goes to the library that we are bound to */
};

struct psc_route psc_route_by_caller(struct psc_symbol *symbol, const void *caller);

/* Where to pass a call on to. If there is no such function, to one that fails. */
static inline struct psc_route psc_route(struct psc_symbol *symbol, const void *caller)
{
    void *next = psc_next_shared(symbol);

    return PSC_UNLIKELY(!next) ? psc_route_by_caller(symbol, caller)
                               : (struct psc_route){next, true};
}

static inline psc_handle psc_handle_of(psc_word argument)
{
    return argument & psc_mpi.abi.handle_mask;
}

static inline psc_handle psc_handle_at(const void *handles, size_t index)
{
    return psc_mpi.abi.handle_mask == UINTPTR_MAX ? ((const psc_handle *)handles)[index]
                                                  : ((const uint32_t *)handles)[index];
}

/* The answer to a question of the form (handle, int *). */
static inline int psc_ask(int (*question)(psc_handle, int *), psc_handle handle)
{
    int answer = 0;

    question(handle, &answer);
    return answer;
}

/* Turns ranks of a group, or of a communicator's local or remote group, into world ranks, or
 * abi.undefined. Costly: Open MPI searches the world for each. */
void psc_group_world_ranks(psc_handle group, int count, const int *ranks, int *world_ranks);
void psc_comm_world_ranks(psc_handle comm, bool remote, int count, const int *ranks,
                          int *world_ranks);

#endif

#include "monitor/mpi/library.h"

#include "monitor/core/loaded.h"

struct psc_mpi psc_mpi;

static const void *initialiser;
static struct psc_object library;

static void *find(const char *name)
{
    return psc_lookup_variable(name, initialiser);
}

static bool describe_abi(void)
{
    bool known = false;

#ifdef PSC_WITH_OPENMPI
    known = known || psc_abi_openmpi(&psc_mpi.abi, find);
#endif
#ifdef PSC_WITH_MPICH
    known = known || psc_abi_mpich(&psc_mpi.abi, find);
#endif
    return known;
}

static bool find_queries(void)
{
    bool found = true;

#define FIND(name, ...)                                                                            \
    *(void **)&psc_mpi.name = psc_lookup("PMPI_" #name, initialiser);                              \
    found = found && psc_mpi.name;
    PSC_QUERIES(FIND)
#undef FIND
    return found;
}

enum psc_binding psc_mpi_bind(const void *caller)
{
    int initialised = 0;

    initialiser = caller;
    if (!find_queries() || psc_mpi.Initialized(&initialised) != 0 || !initialised)
        return PSC_STAND_IN;
    if (!describe_abi() || !psc_object_holding((const void *)psc_mpi.Initialized, &library))
        return PSC_UNSUPPORTED;
    psc_mpi.rank = psc_ask(psc_mpi.Comm_rank, psc_mpi.abi.world);
    psc_mpi.size = psc_ask(psc_mpi.Comm_size, psc_mpi.abi.world);
    return PSC_BOUND;
}

struct psc_route psc_route_by_caller(struct psc_symbol *symbol, const void *caller)
{
    void *next = psc_next_for(symbol, caller);

    return (struct psc_route){next, symbol->next || psc_object_holds(&library, next)};
}

void psc_group_world_ranks(psc_handle group, int count, const int *ranks, int *world_ranks)
{
    psc_handle world = 0;

    psc_mpi.Comm_group(psc_mpi.abi.world, &world);
    psc_mpi.Group_translate_ranks(group, count, ranks, psc_handle_at(&world, 0), world_ranks);
    psc_mpi.Group_free(&world);
}

void psc_comm_world_ranks(psc_handle comm, bool remote, int count, const int *ranks,
                          int *world_ranks)
{
    PSC_KEEP_ERRNO;
    psc_handle group = 0;

    (remote ? psc_mpi.Comm_remote_group : psc_mpi.Comm_group)(comm, &group);
    psc_group_world_ranks(psc_handle_at(&group, 0), count, ranks, world_ranks);
    psc_mpi.Group_free(&group);
}

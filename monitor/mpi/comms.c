#include "monitor/mpi/comms.h"

#include "monitor/mpi/messages.h"
#include "monitor/mpi/rosters.h"

#include <stdlib.h>

enum {
    MAX_SKETCHES = 4096
};

struct psc_map psc_comms;

/* How many communicators were founded with each sketch of members. */
static struct psc_map foundings;

static void forget(psc_handle handle)
{
    struct psc_comm *comm = psc_map_remove(&psc_comms, handle);

    psc_envelopes_forget(handle);
    if (!comm)
        return;
    psc_roster_withdraw(comm->roster);
    free(comm->epochs);
    free(comm);
}

static void remember(psc_handle handle, struct psc_comm description,
                     const struct psc_roster *roster)
{
    struct psc_comm *comm = description.id ? psc_allocate(sizeof *comm) : NULL;

    psc_lock();
    forget(handle);
    if (comm && psc_map_put(&psc_comms, handle, comm)) {
        *comm = description;
        comm->roster = psc_roster_publish(handle, roster);
    } else {
        free(comm);
    }
    psc_unlock();
}

static struct psc_comm describe(psc_handle handle)
{
    struct psc_comm comm = {.rank = psc_ask(psc_mpi.Comm_rank, handle),
                            .size = psc_ask(psc_mpi.Comm_size, handle),
                            .inter = psc_ask(psc_mpi.Comm_test_inter, handle)};

    if (comm.inter)
        comm.size += psc_ask(psc_mpi.Comm_remote_size, handle);
    return comm;
}

void psc_comms_start(void)
{
    uint64_t self = psc_hash(PSC_WORLD_MEMBERS, (uint64_t)psc_mpi.rank);

    remember(psc_mpi.abi.world,
             (struct psc_comm){.id = PSC_GOLDEN,
                               .members = PSC_WORLD_MEMBERS,
                               .rank = psc_mpi.rank,
                               .size = psc_mpi.size},
             &(struct psc_roster){.size = psc_mpi.size, .stride = 1});
    remember(psc_mpi.abi.self, (struct psc_comm){.id = self, .members = self, .size = 1},
             &(struct psc_roster){.size = 1, .ranks = {psc_mpi.rank}});
}

/* A hash of the sample; 0 if one of it is in another job. */
static uint64_t sketch_group(const struct psc_group_sample *sample)
{
    uint64_t sketch = (uint64_t)sample->size;

    for (int i = 0; i < sample->count; i++) {
        if (sample->world_ranks[i] == psc_mpi.abi.undefined)
            return 0;
        sketch = psc_hash(sketch, (uint64_t)sample->world_ranks[i]);
    }
    return sketch;
}

/* The same from either side of an intercommunicator. Also fills in the roster of its peers. */
static uint64_t sketch_members(psc_handle handle, bool inter, struct psc_roster *roster)
{
    struct psc_group_sample sample = psc_group_sample(handle, false);
    uint64_t local = sketch_group(&sample);

    if (inter)
        sample = psc_group_sample(handle, true);
    uint64_t remote = inter ? sketch_group(&sample) : 1;
    *roster = psc_roster_of(&sample);
    return local && remote ? local + remote : 0;
}

void psc_comm_duplicated(const struct psc_args *args, uint64_t birth)
{
    struct psc_comm copy = {0};
    struct psc_roster roster = {0};

    psc_lock();
    const struct psc_comm *parent = psc_comm_find(args->comm);
    if (parent)
        copy = (struct psc_comm){.id = birth,
                                 .members = parent->members,
                                 .rank = parent->rank,
                                 .size = parent->size,
                                 .inter = parent->inter};
    if (parent && parent->roster)
        roster = *parent->roster;
    psc_unlock();
    remember(psc_handle_at(args->object, 0), copy, &roster);
}

void psc_comm_derived(const struct psc_args *args, uint64_t birth)
{
    psc_handle handle = psc_handle_at(args->object, 0);

    if (handle == psc_mpi.abi.null_comm)
        return;
    struct psc_comm comm = describe(handle);
    struct psc_roster roster = {0};
    uint64_t sketch = birth ? sketch_members(handle, comm.inter, &roster) : 0;
    comm.id = comm.members = sketch ? psc_hash(birth, sketch) : 0;
    remember(handle, comm, &roster);
}

static uintptr_t count_founding(uint64_t sketch)
{
    psc_lock();
    uintptr_t ordinal = (uintptr_t)psc_map_get(&foundings, sketch) + 1;
    if ((ordinal == 1 && foundings.count == MAX_SKETCHES) ||
        !psc_map_put(&foundings, sketch, (void *)ordinal))
        ordinal = 0;
    psc_unlock();
    return ordinal;
}

void psc_comm_founded(psc_handle handle)
{
    if (handle == psc_mpi.abi.null_comm)
        return;
    struct psc_comm comm = describe(handle);
    struct psc_roster roster;
    uint64_t sketch = sketch_members(handle, comm.inter, &roster);
    uintptr_t ordinal = sketch ? count_founding(sketch) : 0;
    comm.id = comm.members = ordinal ? psc_hash(sketch, ordinal) : 0;
    remember(handle, comm, &roster);
}

void psc_comm_forget(psc_handle handle)
{
    /* MPI refuses to free these two. */
    if (handle == psc_mpi.abi.world || handle == psc_mpi.abi.self)
        return;
    psc_lock();
    forget(handle);
    psc_unlock();
    psc_questions_await();
}

void psc_before_forget_comm(const struct psc_args *args)
{
    if (args->object)
        psc_comm_forget(psc_handle_at(args->object, 0));
}

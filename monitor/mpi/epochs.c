#include "monitor/mpi/epochs.h"

#include "monitor/core/ring.h"
#include "monitor/mpi/messages.h"

/* A larger group is not followed: its time is counted, but no late rank is named. */
enum {
    MAX_GROUP = 64
};

enum notice {
    POSTED,
    COMPLETED,
};

struct group {
    psc_handle handle;
    uint64_t frees; /* of any group, when it was translated */
    int size;
    int world_ranks[MAX_GROUP];
};

struct psc_epochs {
    struct group origins, targets;
};

static _Atomic uint64_t group_frees;

void psc_before_forget_group(const struct psc_args *args)
{
    (void)args;
    group_frees++;
}

/* MPI lets only one thread at a time open or close a window's epochs. */
static struct psc_comm *find_window(psc_handle handle)
{
    psc_lock();
    struct psc_comm *window = psc_comm_find(handle);
    psc_unlock();
    if (window && !window->epochs)
        window->epochs = psc_allocate(sizeof *window->epochs);
    return window && window->epochs ? window : NULL;
}

static void translate(struct group *group, psc_handle handle)
{
    int ranks[MAX_GROUP];

    if (group->handle == handle && group->frees == group_frees)
        return;
    group->handle = handle;
    group->frees = group_frees;
    group->size = psc_ask(psc_mpi.Group_size, handle);
    if (group->size > MAX_GROUP)
        group->size = 0;
    for (int i = 0; i < group->size; i++)
        ranks[i] = i;
    if (group->size > 0)
        psc_group_world_ranks(handle, group->size, ranks, group->world_ranks);
}

static struct psc_envelope envelope_of(const struct psc_comm *window, int world_rank,
                                       enum notice notice)
{
    return (struct psc_envelope){.comm_id = window->id,
                                 .rank = world_rank,
                                 .tag = (int)notice,
                                 .peer = psc_peer_of(world_rank)};
}

static void notify(const struct psc_call *call, const struct psc_comm *window,
                   const struct group *group, enum notice notice)
{
    psc_lock();
    for (int i = 0; i < group->size; i++) {
        struct psc_envelope envelope = envelope_of(window, group->world_ranks[i], notice);
        psc_number_take(&envelope, PSC_OUTGOING, call->enter);
    }
    psc_unlock();
}

static void expect(struct psc_call *call, const struct psc_comm *window, const struct group *group,
                   enum notice notice, bool last_time)
{
    psc_lock();
    for (int i = 0; i < group->size; i++) {
        struct psc_envelope envelope = envelope_of(window, group->world_ranks[i], notice);
        struct psc_number number = psc_number_peek(&envelope, PSC_INCOMING);
        if (last_time && number.peer)
            *number.bucket = number.value;
        psc_number_await_as(&number, call, PSC_PARTNER_EPOCH);
    }
    psc_unlock();
}

void psc_after_window_post(struct psc_call *call, const struct psc_args *args)
{
    struct psc_comm *window = find_window(args->comm);

    if (!window)
        return;
    translate(&window->epochs->origins, args->group);
    notify(call, window, &window->epochs->origins, POSTED);
}

/* A library may wait for the targets' posts here, or not before the epoch is completed. */
void psc_after_window_start(struct psc_call *call, const struct psc_args *args)
{
    struct psc_comm *window = find_window(args->comm);

    if (!window)
        return;
    translate(&window->epochs->targets, args->group);
    expect(call, window, &window->epochs->targets, POSTED, false);
}

void psc_after_window_complete(struct psc_call *call, const struct psc_args *args)
{
    struct psc_comm *window = find_window(args->comm);

    if (!window)
        return;
    expect(call, window, &window->epochs->targets, POSTED, true);
    notify(call, window, &window->epochs->targets, COMPLETED);
}

void psc_after_window_wait(struct psc_call *call, const struct psc_args *args)
{
    struct psc_comm *window = find_window(args->comm);

    if (window)
        expect(call, window, &window->epochs->origins, COMPLETED, true);
}

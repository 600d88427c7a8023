#include "monitor/mpi/types.h"

struct psc_known_type psc_known_types[1 << PSC_TYPE_CACHE_BITS];

/* Another thread may free a type while a call that uses it still blocks. */
enum {
    RECENT_FREES = 64
};
static struct {
    psc_handle type;
    uint64_t when;
} freed[RECENT_FREES];
static unsigned free_count;

static bool was_freed_since(psc_handle type, uint64_t when)
{
    bool found = false;

    psc_lock();
    for (unsigned i = 0; psc_the_lock.needed && i < RECENT_FREES; i++)
        found |= freed[i].type == type && freed[i].when > when;
    psc_unlock();
    return found;
}

uint64_t psc_type_learn(const struct psc_call *call, psc_handle type)
{
    int64_t size = 0;

    if (type == psc_mpi.abi.null_type || was_freed_since(type, call->enter) ||
        psc_mpi.Type_size_x(type, &size) != 0 || size < 0)
        return 0;
    psc_lock();
    psc_known_types[psc_spread(type, PSC_TYPE_CACHE_BITS)] =
        (struct psc_known_type){type, (uint64_t)size};
    psc_unlock();
    return (uint64_t)size;
}

void psc_before_forget_type(const struct psc_args *args)
{
    if (!args->object)
        return;
    psc_handle type = psc_handle_at(args->object, 0);

    psc_lock();
    psc_known_types[psc_spread(type, PSC_TYPE_CACHE_BITS)] = (struct psc_known_type){0};
    freed[free_count % RECENT_FREES].type = type;
    freed[free_count++ % RECENT_FREES].when = psc_now();
    psc_unlock();
}

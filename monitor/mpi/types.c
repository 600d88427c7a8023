#include "monitor/mpi/types.h"

struct psc_known_type psc_known_types[1 << PSC_TYPE_CACHE_BITS];

/* Another thread may free a type while a call that uses it still blocks. */
enum {
    RECENT_FREES = 256
};
static struct {
    psc_handle type;
    uint64_t when;
} freed[RECENT_FREES];
static unsigned free_count;

static bool may_be_freed(psc_handle type, uint64_t since)
{
    if (!psc_the_lock.needed)
        return false;
    bool found = freed[free_count % RECENT_FREES].when > since; /* more than are remembered */
    for (unsigned i = 0; i < RECENT_FREES; i++)
        found |= freed[i].type == type && freed[i].when > since;
    return found;
}

uint64_t psc_type_learn(const struct psc_call *call, psc_handle type)
{
    int64_t size = 0;

    psc_lock();
    if (type != psc_mpi.abi.null_type && !may_be_freed(type, call->enter)) {
        psc_question_begin();
        psc_mpi.Type_size_x(type, &size);
        psc_question_end();
        size = size > 0 ? size : 0;
        if (!may_be_freed(type, call->enter))
            psc_known_types[psc_spread(type, PSC_TYPE_CACHE_BITS)] =
                (struct psc_known_type){type, (uint64_t)size};
    }
    psc_unlock();
    return (uint64_t)size;
}

void psc_before_forget_type(const struct psc_args *args)
{
    if (!args->object)
        return;
    psc_handle type = psc_handle_at(args->object, 0);

    psc_lock();
    struct psc_known_type *known = &psc_known_types[psc_spread(type, PSC_TYPE_CACHE_BITS)];
    if (known->type == type)
        *known = (struct psc_known_type){0};
    freed[free_count % RECENT_FREES].type = type;
    freed[free_count++ % RECENT_FREES].when = psc_now();
    psc_unlock();
    psc_questions_await();
}

#include "monitor/openmp/constructs.h"

#include "monitor/core/memory.h"
#include "monitor/core/modules.h"

/* Counts the event if there is none. */
static bool has_room(struct psc_segment *segment, struct psc_construct_key key)
{
    if (segment->construct_count < PSC_MAX_CONSTRUCTS &&
        (!key.has_shares || segment->share_count + key.threads <= PSC_MAX_SHARES))
        return true;
    segment->uncounted_calls++;
    return false;
}

static struct psc_construct *append(struct psc_segment *segment, struct psc_construct_key key,
                                    uint16_t module)
{
    uint32_t index = segment->construct_count;
    uint32_t shares = key.has_shares ? key.threads : 0;

    struct psc_construct *construct = &segment->constructs[index];
    construct->first = construct->last = psc_now();
    construct->code = key.code;
    construct->shares = shares ? segment->share_count + 1 : 0;
    construct->index = (uint16_t)index;
    construct->module = module;
    construct->leader = (uint16_t)key.leader;
    construct->first_thread = (uint16_t)key.first_thread;
    construct->threads = (uint16_t)key.threads;
    construct->cost = (uint8_t)key.cost;
    construct->context = psc_process.context;
    segment->share_count += shares;
    segment->construct_count++;
    construct->ready = true;
    return construct;
}

struct psc_construct *psc_construct_add(struct psc_thread *thread, uint64_t hash,
                                        struct psc_construct_key key)
{
    PSC_KEEP_ERRNO;
    struct psc_segment *segment = psc_process.segment;

    /* A full table takes no lock, since each later event comes here again. */
    if (!segment || !has_room(segment, key))
        return NULL;
    uint16_t module = psc_module_publish(segment, (const void *)(key.code & PSC_CODE_ADDRESS));
    psc_memory_lock();
    struct psc_construct *construct = has_room(segment, key) ? append(segment, key, module) : NULL;
    psc_memory_unlock();
    if (construct)
        psc_map_put(&thread->slots, hash, construct);
    return construct;
}

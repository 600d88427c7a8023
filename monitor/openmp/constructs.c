#include "monitor/openmp/constructs.h"

#include "monitor/core/modules.h"

/* The index of the first of so many entries, or `limit` if there is no room. */
static uint32_t claim(_Atomic uint32_t *used, uint32_t count, uint32_t limit)
{
    uint32_t first = *used + count <= limit ? atomic_fetch_add(used, count) : limit;

    return first + count <= limit ? first : limit;
}

struct psc_construct *psc_construct_add(struct psc_thread *thread, uint64_t hash,
                                        struct psc_construct_key key)
{
    PSC_KEEP_ERRNO;
    struct psc_segment *segment = psc_process.segment;

    if (!segment)
        return NULL;
    uint32_t shares =
        key.has_shares ? claim(&segment->share_count, key.threads, PSC_MAX_SHARES) : 0;
    uint32_t index = shares < PSC_MAX_SHARES
                         ? claim(&segment->construct_count, 1, PSC_MAX_CONSTRUCTS)
                         : PSC_MAX_CONSTRUCTS;
    if (index == PSC_MAX_CONSTRUCTS) {
        segment->uncounted_calls++;
        return NULL;
    }
    struct psc_construct *construct = &segment->constructs[index];
    construct->first = construct->last = psc_now();
    construct->code = key.code;
    construct->shares = key.has_shares ? shares + 1 : 0;
    construct->index = (uint16_t)index;
    construct->module = psc_module_publish(segment, (const void *)(key.code & PSC_CODE_ADDRESS));
    construct->leader = (uint16_t)key.leader;
    construct->first_thread = (uint16_t)key.first_thread;
    construct->threads = (uint16_t)key.threads;
    construct->cost = (uint8_t)key.cost;
    construct->context = psc_process.context;
    construct->ready = true;
    psc_map_put(&thread->slots, hash, construct);
    return construct;
}

#include "monitor/core/call.h"

#include "monitor/core/ring.h"
#include "monitor/core/snapshot.h"

/* The stale call may yet be alive, so it keeps its scratch memory, this often at most. */
enum {
    MAX_DOUBTFUL_ENDINGS = 4096
};

static bool is_in_module_of(const struct psc_slot *slot, const void *address)
{
    const struct psc_module *module = &psc_process.segment->modules[slot->module % PSC_MAX_MODULES];

    return slot->module < PSC_MAX_MODULES && (uintptr_t)address >= module->start &&
           (uintptr_t)address < module->end;
}

/* An error handler may throw or jump out of a call, which then never finishes. Mostly its frame is
 * not above ours, or has been overwritten. If neither, a call from the program's own code is taken
 * as a new one, also when it comes from a callback: only MPI and other tools make inner calls. */
bool psc_call_is_nested(struct psc_thread *thread, const struct psc_call *call, const void *caller)
{
    if ((uintptr_t)thread->call > (uintptr_t)call && thread->call->self == thread->call) {
        if (!is_in_module_of(thread->slot, caller) ||
            thread->doubtful_endings == MAX_DOUBTFUL_ENDINGS)
            return true;
        thread->doubtful_endings += thread->scratch != NULL;
        thread->scratch = NULL;
        thread->scratch_size = 0;
    }
    thread->slot->entered = 0;
    return false;
}

void psc_call_add_partner(struct psc_call *call, enum psc_partner partner, uint64_t id,
                          uint32_t peer, uint8_t rarity)
{
    call->may_wait = true;
    if (!id) {
        call->partial = true;
        return;
    }
    if (call->partner_count == PSC_MAX_PARTNERS) {
        call->partner_count--;
        call->partial = true;
    }
    /* One partner decides, and a sender is the likeliest to be late. */
    if (partner != PSC_PARTNER_RECEIVER || !call->partner_count)
        call->rarity = rarity;
    call->thread->partners[call->partner_count++] =
        (struct psc_record){.id = id, .peer = peer, .partner = (uint8_t)partner};
}

static unsigned size_class(const struct psc_call *call)
{
    return psc_size_class(call->message_bytes, call->messages);
}

struct psc_record psc_call_record(const struct psc_call *call)
{
    unsigned group = call->messages ? psc_size_group(size_class(call)) : PSC_SIZE_NONE;

    return (struct psc_record){
        .enter = call->enter,
        .exit = call->exit,
        .slot = call->slot->index,
        .flags = (uint8_t)(PSC_RECORD_WAIT |
                           (call->rarity ? call->rarity - 1 : 0) << PSC_RECORD_RARITY_SHIFT |
                           group << PSC_RECORD_SIZE_SHIFT |
                           (call->stratum == PSC_LONG ? PSC_RECORD_LONG : 0) |
                           (call->partial ? PSC_RECORD_PARTIAL : 0))};
}

void psc_call_log_partners(const struct psc_call *call)
{
    struct psc_record *records = call->thread->partners;

    /* With no partner known it is in no sample: like a long call without a record, it stays
     * unclassified. */
    call->slot->stratum_ticks[call->partner_count ? call->stratum : PSC_LONG] +=
        call->exit - call->enter;
    if (!call->partner_count || (call->stratum == PSC_SHORT && !call->rarity))
        return;

    struct psc_record shared = psc_call_record(call);
    for (uint32_t i = 0; i < call->partner_count; i++) {
        records[i].enter = shared.enter;
        records[i].exit = shared.exit;
        records[i].slot = shared.slot;
        records[i].flags = shared.flags | (i + 1 < call->partner_count ? PSC_RECORD_MORE : 0);
    }
    psc_lock();
    psc_ring_write(records, call->partner_count);
    psc_unlock();
}

static void count_size(const struct psc_call *call, struct psc_segment *segment)
{
    struct psc_slot *slot = call->slot;

    if (PSC_UNLIKELY(!slot->histogram)) {
        uint32_t index = segment->histogram_count < PSC_MAX_HISTOGRAMS ? segment->histogram_count++
                                                                       : PSC_MAX_HISTOGRAMS;
        if (index >= PSC_MAX_HISTOGRAMS)
            return;
        slot->histogram = (uint16_t)(index + 1);
    }
    struct psc_histogram *histogram = &segment->histograms[slot->histogram - 1];
    unsigned bin = size_class(call);
    histogram->count[bin] += call->messages;
    histogram->ticks[bin] += call->exit - call->enter;
}

void psc_call_serve_requests(const struct psc_call *call)
{
    struct psc_segment *segment = psc_process.segment;
    struct psc_slot *slot = call->slot;
    uint32_t requests = atomic_load_explicit(&slot->requests, memory_order_relaxed);
    uint64_t ticks = call->exit - call->enter;

    if (!segment)
        return;
    if (requests & PSC_REQUEST_SIZES && call->messages)
        count_size(call, segment);
    /* Calls far below the site's mean are not where its time goes. */
    if (requests & PSC_REQUEST_STACKS && 4 * ticks * slot->count >= slot->ticks)
        psc_snapshot_take(segment, slot->index, ticks);
}

/* Measures one intercepted call: begin, the real function, stop, the call's own bookkeeping,
 * and finish. Bookkeeping comes after the real function, where a peer is not waiting for it. */
#ifndef PSC_MONITOR_CORE_CALL_H
#define PSC_MONITOR_CORE_CALL_H

#include "monitor/core/process.h"
#include "monitor/core/thread.h"

struct psc_call {
    const struct psc_call *self; /* still true only while the call's frame lives */
    struct psc_thread *thread;
    struct psc_slot *slot;
    uint64_t enter, exit;
    uint64_t messages, message_bytes;
    uint32_t partner_count; /* in thread->partners */
    uint8_t family;
    uint8_t stratum;
    bool may_wait;  /* on a partner, known or not */
    bool partial;   /* some partner is not known */
    uint8_t rarity; /* 0 unless the partners have chosen this call too */
};

/* A function that can be measured. */
struct psc_callee {
    uint16_t number; /* odd for the large-count twin of the one before */
    enum psc_family family;
    const char *name;
};

bool psc_call_is_nested(struct psc_thread *thread, const struct psc_call *call, const void *caller);
void psc_call_log_partners(const struct psc_call *call);
void psc_call_serve_requests(const struct psc_call *call);

/* False if the call is not to be measured: nothing is, or it comes from inside another. */
static inline bool psc_call_begin(struct psc_call *call, struct psc_callee callee,
                                  const void *caller)
{
    if (PSC_UNLIKELY(!psc_process.has_mpi))
        return false;
    struct psc_thread *thread = psc_thread_self();
    if (PSC_UNLIKELY(!thread))
        return false;
    if (PSC_UNLIKELY(thread->call) && psc_call_is_nested(thread, call, caller))
        return false;
    /* A binding may return without calling C, and leave its note behind. */
    if (psc_local.binding_number == (callee.number & ~1U)) {
        psc_local.binding_number = 0;
        caller = psc_local.binding_caller;
    }

    uint64_t key = (uint64_t)callee.number << 48 ^ (uintptr_t)caller ^ psc_process.context_key;
    struct psc_slot *slot = psc_map_get(&thread->slots, key);
    if (PSC_UNLIKELY(!slot))
        slot = psc_thread_add_slot(thread, key, caller, callee.name, callee.family);
    *call =
        (struct psc_call){.self = call, .thread = thread, .slot = slot, .family = callee.family};
    thread->call = call;
    thread->slot = slot;
    slot->count++;
    return true;
}

/* Says whom the call is for, in case it never returns. `comm` is 0 if that is not known. */
static inline void psc_call_announce(const struct psc_call *call, uint64_t comm, int rank)
{
    call->thread->watch->awaited_count = comm != 0;
    if (comm)
        call->thread->watch->awaited[0] = (struct psc_awaited){(uint32_t)comm, rank};
}

static inline void psc_call_start(struct psc_call *call)
{
    call->slot->entered = call->enter = psc_now();
}

static inline void psc_call_end_at(struct psc_call *call, uint64_t exit)
{
    call->exit = exit;
    uint64_t ticks = call->exit - call->enter;
    call->stratum = ticks < psc_process.short_ticks  ? PSC_BRIEF
                    : ticks < psc_process.long_ticks ? PSC_SHORT
                                                     : PSC_LONG;
    call->slot->entered = 0;
    call->slot->last = exit;
    call->slot->ticks += ticks;
    call->thread->watch->mpi_ticks += ticks;
}

static inline void psc_call_stop(struct psc_call *call)
{
    uint64_t now = psc_now();

    /* Reading the counter is not ordered with the instructions around it. */
    psc_call_end_at(call, now > call->enter ? now : call->enter);
}

enum {
    PSC_DENSE_POSTS = 1024,
    PSC_TIMED_POST_BITS = 4,
};

/* For a call that only posts a message, where reading the clock costs as much as the call. After a
 * thousand brief ones, only one in 16 of those that come right behind another is timed, and stands
 * for the next. A timed call that is not brief ends that. */
static inline void psc_call_stop_post(struct psc_call *call)
{
    struct psc_slot *slot = call->slot;
    bool dense = call->enter - slot->last_post < 2 * psc_process.short_ticks;

    slot->last_post = call->enter;
    if (dense && slot->dense_posts >= PSC_DENSE_POSTS &&
        psc_spread(slot->count, PSC_TIMED_POST_BITS)) {
        psc_call_end_at(call, call->enter + slot->post_ticks);
        return;
    }
    psc_call_stop(call);
    slot->post_ticks = call->exit - call->enter;
    slot->dense_posts = call->stratum == PSC_BRIEF ? slot->dense_posts + dense : 0;
}

/* The call started or completed a message of this size. */
static inline void psc_call_moved(struct psc_call *call, uint64_t bytes)
{
    call->messages++;
    call->message_bytes += bytes;
}

/* The same, and the bytes count for this call site. */
static inline void psc_call_transferred(struct psc_call *call, uint64_t bytes)
{
    psc_call_moved(call, bytes);
    call->slot->bytes += bytes;
}

static inline bool psc_call_could_wait(const struct psc_call *call)
{
    return PSC_UNLIKELY(call->stratum != PSC_BRIEF);
}

/* The call's wait record, but for its partner. */
struct psc_record psc_call_record(const struct psc_call *call);

/* A call that could wait may have done so for the mark with this id; 0 if it is not known. */
void psc_call_add_partner(struct psc_call *call, enum psc_partner partner, uint64_t id,
                          uint32_t peer, uint8_t rarity);

static inline void psc_call_count_failed_poll(const struct psc_call *call)
{
    uint64_t gap = psc_spin_bridge(&call->thread->spin, call->enter, call->exit);

    call->slot->failed_polls++;
    call->slot->ticks += gap;
    call->thread->watch->mpi_ticks += gap;
    call->slot->poll_ticks += call->exit - call->enter + gap;
}

static inline void psc_call_finish(struct psc_call *call, bool failed_poll)
{
    struct psc_slot *slot = call->slot;

    if (failed_poll) {
        psc_call_count_failed_poll(call);
    } else {
        call->thread->spin.streak = 0;
        call->thread->watch->completed_calls++;
        slot->messages += call->messages;
        slot->message_bytes += call->message_bytes;
        if (PSC_UNLIKELY(call->may_wait))
            psc_call_log_partners(call);
    }
    if (PSC_UNLIKELY(atomic_load_explicit(&slot->requests, memory_order_relaxed)))
        psc_call_serve_requests(call);
    call->thread->call = NULL;
}

#endif

/* What the monitor keeps for each thread that calls it. */
#ifndef PSC_MONITOR_CORE_THREAD_H
#define PSC_MONITOR_CORE_THREAD_H

#include "monitor/core/map.h"
#include "monitor/core/spin.h"
#include "proto/segment.h"

struct psc_call;
struct psc_team;

/* Outlives its thread, and passes with its slots to the next new one. */
struct psc_thread {
    struct psc_call *call; /* in progress */
    struct psc_slot *slot; /* of that call */
    struct psc_map slots;  /* and constructs */
    struct psc_watch *watch;
    struct psc_spin spin;
    void *scratch;
    size_t scratch_size;
    uint64_t status[4]; /* for a call that ignores its own */
    unsigned doubtful_endings;
    uint16_t index;
    bool is_first;          /* the process's main thread */
    struct psc_team *teams; /* that it leads, outermost first */
    struct psc_thread *next_idle;
    struct psc_slot overflow; /* counts in vain when the segment is full */
    struct psc_record partners[PSC_MAX_PARTNERS];
};

struct psc_local {
    struct psc_thread *thread;
    /* The last call of a language binding, until its C function takes it. */
    const void *binding_caller;
    unsigned binding_number;
    struct psc_symbol *binding_symbol; /* only while it is being routed */
};

/* A preloaded library has static thread-local storage, which is the cheapest to reach. */
PSC_SHARED _Thread_local struct psc_local psc_local __attribute__((tls_model("initial-exec")));

/* Sets psc_local.thread and returns it; NULL when memory has run out or nothing is measured. */
struct psc_thread *psc_thread_adopt(void);

static inline struct psc_thread *psc_thread_self(void)
{
    return PSC_UNLIKELY(!psc_local.thread) ? psc_thread_adopt() : psc_local.thread;
}

/* Of the call that this thread is in. */
static inline uint16_t psc_thread_slot_index(void)
{
    return psc_local.thread && psc_local.thread->slot ? psc_local.thread->slot->index : PSC_NO_SLOT;
}

/* A new slot under `key`. Never fails. */
struct psc_slot *psc_thread_add_slot(struct psc_thread *thread, uint64_t key, const void *caller,
                                     const char *call, enum psc_family family);

void *psc_thread_grow_scratch(struct psc_thread *thread, size_t size);

/* Memory for the length of one call, or NULL. */
static inline void *psc_thread_scratch(struct psc_thread *thread, size_t size)
{
    return PSC_UNLIKELY(size > thread->scratch_size) ? psc_thread_grow_scratch(thread, size)
                                                     : thread->scratch;
}

#endif

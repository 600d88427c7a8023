#include "monitor/core/thread.h"

#include "monitor/core/memory.h"
#include "monitor/core/modules.h"
#include "monitor/core/process.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

_Thread_local struct psc_local psc_local;

static struct psc_thread *idle;
static uint16_t thread_count;
static pthread_key_t exit_key;
static bool has_exit_key;

static void retire(void *state)
{
    struct psc_thread *thread = state;

    /* After a fork, the lock may belong to a thread that is not there. */
    if (!psc_process.segment)
        return;
    if (thread->call)
        thread->slot->entered = 0;
    thread->call = NULL;
    thread->watch->id = 0;
    psc_local.thread = NULL;
    psc_memory_lock();
    thread->next_idle = idle;
    idle = thread;
    psc_memory_unlock();
}

static struct psc_thread *create(struct psc_segment *segment)
{
    struct psc_thread *thread = aligned_alloc(alignof(struct psc_thread), sizeof *thread);

    if (!thread)
        return NULL;
    memset(thread, 0, sizeof *thread);
    thread->index = thread_count++;
    thread->watch =
        &segment->watches[segment->watch_count < PSC_MAX_WATCHES ? segment->watch_count++
                                                                 : PSC_MAX_WATCHES - 1];
    thread->overflow.index = PSC_NO_SLOT;
    return thread;
}

struct psc_thread *psc_thread_adopt(void)
{
    PSC_KEEP_ERRNO;
    struct psc_segment *segment = psc_process.segment;

    if (!segment)
        return NULL;
    psc_memory_lock();
    struct psc_thread *thread = idle ? idle : create(segment);
    if (idle)
        idle = idle->next_idle;
    if (!has_exit_key)
        has_exit_key = pthread_key_create(&exit_key, retire) == 0;
    if (has_exit_key)
        pthread_setspecific(exit_key, thread);
    if (thread) {
        thread->watch->id = gettid();
        thread->is_first = thread->watch->id == segment->pid;
        if (thread->is_first)
            segment->first_thread = thread->index + 1U;
    }
    psc_memory_unlock();
    psc_local.thread = thread;
    return thread;
}

struct psc_slot *psc_thread_add_slot(struct psc_thread *thread, uint64_t key, const void *caller,
                                     const char *call, enum psc_family family)
{
    PSC_KEEP_ERRNO;
    struct psc_segment *segment = psc_process.segment;
    uint32_t index = segment->slot_count < PSC_MAX_SLOTS ? segment->slot_count++ : PSC_NO_SLOT;

    if (index >= PSC_MAX_SLOTS) {
        segment->uncounted_calls++;
        return &thread->overflow;
    }
    struct psc_slot *slot = &segment->slots[index];
    slot->index = (uint16_t)index;
    slot->module = psc_module_publish(segment, caller);
    slot->thread = thread->index;
    slot->caller = (uintptr_t)caller;
    slot->first = psc_now();
    slot->family = (uint8_t)family;
    slot->context = psc_process.context;
    memcpy(slot->call, call, strnlen(call, sizeof slot->call - 1));
    slot->ready = true;
    psc_map_put(&thread->slots, key, slot);
    return slot;
}

void *psc_thread_grow_scratch(struct psc_thread *thread, size_t size)
{
    free(thread->scratch);
    thread->scratch = psc_allocate(2 * size);
    thread->scratch_size = thread->scratch ? 2 * size : 0;
    return thread->scratch;
}

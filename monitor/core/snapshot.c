#include "monitor/core/snapshot.h"

#include "monitor/core/guest.h"
#include "monitor/core/modules.h"

#include <sys/uio.h>
#include <ucontext.h>
#include <unistd.h>

#ifdef __x86_64__

enum {
    PAGE_BYTES = 4096
};

/* The kernel does the copy, and stops at the end of the stack where memcpy would fault. */
static uint64_t copy_stack(struct psc_stack_sample *sample)
{
    struct iovec into = {sample->bytes, sizeof sample->bytes};
    struct iovec pages[PSC_STACK_BYTES / PAGE_BYTES];
    uintptr_t address = sample->address;

    for (size_t i = 0; i < sizeof pages / sizeof *pages; i++) {
        pages[i] = (struct iovec){(void *)address, PAGE_BYTES - address % PAGE_BYTES};
        address += pages[i].iov_len;
    }
    ssize_t copied = process_vm_readv(getpid(), &into, 1, pages, sizeof pages / sizeof *pages, 0);
    return copied > 0 ? (uint64_t)copied : 0;
}

static __attribute__((noinline)) void fill(struct psc_stack_sample *sample)
{
    static const int by_dwarf_number[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                          REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                          REG_R12, REG_R13, REG_R14, REG_R15};
    ucontext_t context = {0};

    getcontext(&context);
    const greg_t *registers = context.uc_mcontext.gregs;
    for (size_t i = 0; i < sizeof by_dwarf_number / sizeof *by_dwarf_number; i++)
        sample->registers[i] = (uint64_t)registers[by_dwarf_number[i]];
    sample->pc = (uint64_t)registers[REG_RIP];
    sample->address = (uint64_t)registers[REG_RSP];
    sample->size = copy_stack(sample);
}

void psc_snapshot_take(struct psc_segment *segment, uint16_t slot, uint64_t ticks)
{
    for (struct psc_stack_buffer *buffer = segment->stacks;
         buffer < segment->stacks + PSC_STACK_BUFFERS; buffer++) {
        uint32_t expected = PSC_STACK_FREE;
        if (buffer->state != expected ||
            !atomic_compare_exchange_strong(&buffer->state, &expected, PSC_STACK_FILLING))
            continue;
        PSC_KEEP_ERRNO;
        psc_modules_publish_all(segment);
        buffer->slot = slot;
        buffer->ticks = ticks;
        fill(&buffer->sample);
        buffer->state = PSC_STACK_FULL;
        return;
    }
}

#else

void psc_snapshot_take(struct psc_segment *segment, uint16_t slot, uint64_t ticks)
{
    (void)segment, (void)slot, (void)ticks;
}

#endif

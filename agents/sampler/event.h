/* The kernel's side of a sampler: a task-clock event and the ring that it writes to. */
#ifndef PSC_AGENTS_SAMPLER_EVENT_H
#define PSC_AGENTS_SAMPLER_EVENT_H

#include <glib.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    PSC_EVENT_REGISTERS = 17,
    PSC_EVENT_STACK_BYTES = 12288,
};

/* A PERF_RECORD_SAMPLE of our events, up to the bytes of the stack. After these comes a word that
 * says how many of them are filled. */
struct psc_event_sample {
    struct perf_event_header header;
    uint64_t time;
    uint64_t abi;
    uint64_t registers[PSC_EVENT_REGISTERS]; /* in the kernel's order */
    uint64_t stack_size;
};

enum {
    PSC_EVENT_SAMPLE_BYTES =
        sizeof(struct psc_event_sample) + PSC_EVENT_STACK_BYTES + sizeof(uint64_t)
};

struct psc_event {
    int fd;
    struct perf_event_mmap_page *control;
    const unsigned char *ring;
    size_t ring_size; /* a power of two */
};

struct psc_event_totals {
    uint64_t run_ns; /* in the kernel as well */
    uint64_t lost;   /* samples; kernels before 6.0 tell only in the ring, and leave this 0 */
};

/* As psc_sampler_warm_up. */
bool psc_event_warm_up(void);

/* Fails as psc_sampler_create does. */
bool psc_event_open(struct psc_event *event, pid_t process, pid_t thread, int64_t period_ns,
                    GError **error);
void psc_event_close(struct psc_event *event);

/* Starts a new period at once. */
bool psc_event_set_period(const struct psc_event *event, int64_t period_ns);

/* Interrupts the thread's processor for a moment. */
struct psc_event_totals psc_event_totals(const struct psc_event *event);

#endif

/* Samples threads of other processes by the processor time that they use, through perf_event_open.
 * A sampled thread gets no signal, and none of its system calls is interrupted. */
#ifndef PSC_AGENTS_SAMPLER_SAMPLER_H
#define PSC_AGENTS_SAMPLER_SAMPLER_H

#include "proto/stack.h"

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

/* A view of one sample, valid while its handler runs. */
struct psc_sample {
    int64_t time;   /* on the clock of psc_now_ns */
    int64_t weight; /* the nanoseconds of processor time that it stands for */
    /* NULL if it stands for samples that the kernel dropped, as nobody read them in time. */
    const struct psc_stack_sample *stack;
};

typedef void psc_sample_handler(const struct psc_sample *sample, void *context);

/* Of one thread. */
struct psc_sampler;

/* Unless something on the host is being sampled already, the first psc_sampler_create blocks for
 * 10 ms or more. The first call of this starts that wait in the background, and each call tells
 * whether it is over. */
bool psc_sampler_warm_up(void);

/* Fails unless `thread` belongs to `process`. If it has ended, the error is G_FILE_ERROR_NOENT;
 * any other error's message completes "No samples were taken: ". */
struct psc_sampler *psc_sampler_create(pid_t process, pid_t thread, int64_t period_ns,
                                       GError **error);
/* Accepts NULL. */
void psc_sampler_destroy(struct psc_sampler *sampler);

/* Here and above, a period counts as at least 0.1 ms. */
void psc_sampler_set_period(struct psc_sampler *sampler, int64_t period_ns);

/* Hands over the samples since the last call, oldest first; also after the thread has ended. */
void psc_sampler_read(struct psc_sampler *sampler, psc_sample_handler *handler, void *context);

/* How long the next read can wait without a sample being dropped. */
int64_t psc_sampler_patience(const struct psc_sampler *sampler);

#endif

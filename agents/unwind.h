/* Recovers the callers from a copy of a thread's registers and stack. */
#ifndef PSC_AGENTS_UNWIND_H
#define PSC_AGENTS_UNWIND_H

#include "proto/stack.h"

#include <stddef.h>

/* The address space of one process, as far as unwinding needs it. Unwinders share the files that
 * they open and what they learn from them, so all must be used by one thread. */
struct psc_unwinder;

struct psc_unwinder *psc_unwinder_create(void);
/* Accepts NULL. */
void psc_unwinder_destroy(struct psc_unwinder *unwinder);

/* The module is mapped from start to end, at its file's addresses plus bias. Its file is opened
 * only when a stack passes through it. The kernel's own module is "linux-vdso.so.1". */
void psc_unwinder_add_module(struct psc_unwinder *unwinder, const char *path, uint64_t bias,
                             uint64_t start, uint64_t end);

/* Stores the sample's own address and then the return addresses, innermost first, and returns how
 * many. Stops where the copy or the unwind tables end. Distrusts the sample. */
size_t psc_unwind(struct psc_unwinder *unwinder, const struct psc_stack_sample *sample,
                  uint64_t *addresses, size_t capacity);

#endif

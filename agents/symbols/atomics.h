/* Finds the instructions of a module at which a sample means time spent on an atomic operation. */
#ifndef PSC_AGENTS_SYMBOLS_ATOMICS_H
#define PSC_AGENTS_SYMBOLS_ATOMICS_H

#include "agents/symbols/code.h"

#include <stdbool.h>

struct psc_atomics;

/* Borrows the code. Decodes each function once, when first asked about it. */
struct psc_atomics *psc_atomics_create(const struct psc_code *code);
void psc_atomics_destroy(struct psc_atomics *atomics);

bool psc_atomics_are_blamed(struct psc_atomics *atomics, uint64_t address);

#endif

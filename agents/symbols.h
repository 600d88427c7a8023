/* Turns addresses into places, from the files on disk alone: the process may be gone. */
#ifndef PSC_AGENTS_SYMBOLS_H
#define PSC_AGENTS_SYMBOLS_H

#include "common/place.h"

/* Opens each module once, when first asked, and remembers its answers. Never uses a network. */
struct psc_symbols;

struct psc_symbols *psc_symbols_create(void);
/* Accepts NULL. */
void psc_symbols_destroy(struct psc_symbols *symbols);

/* The place of the call that returns to `address`, an address in the module's file (the one in
 * the process less the load bias). `call` is the MPI function that the call reached, or NULL.
 * Always fills in the call and the module; the offset only where there is no line. */
struct psc_place psc_symbols_locate(struct psc_symbols *symbols, const char *module,
                                    uint64_t address, const char *call);

/* The same for a call of any function, followed by the calls by which its code was inlined.
 * Stores at least one frame, and returns how many. */
size_t psc_symbols_frames(struct psc_symbols *symbols, const char *module, uint64_t address,
                          struct psc_place *frames, size_t capacity);

#endif

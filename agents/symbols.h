/* Turns addresses into places, from the files on disk alone: the process may be gone. */
#ifndef PSC_AGENTS_SYMBOLS_H
#define PSC_AGENTS_SYMBOLS_H

#include "common/place.h"

#include <stdbool.h>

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

/* For the entry of a function that the compiler outlined for OpenMP: the user's function around it,
 * and the line of the directive. The call is "omp parallel", "omp for" (a combined parallel loop),
 * "omp task", or NULL where the source does not tell. */
struct psc_place psc_symbols_locate_entry(struct psc_symbols *symbols, const char *module,
                                          uint64_t address);

/* The directive behind the call into the OpenMP runtime that returns to `address`. `construct`,
 * such as "omp single", becomes the call; but an "omp barrier" that ends a loop becomes "omp for".
 */
struct psc_place psc_symbols_locate_construct(struct psc_symbols *symbols, const char *module,
                                              uint64_t address, const char *construct);

/* The rest reads no debug information, and takes the address of an instruction, as sampled. */

/* Where the function starts that holds the address; 0 if no unwind table says. */
uint64_t psc_symbols_function_start(struct psc_symbols *symbols, const char *module,
                                    uint64_t address);

/* Whether a sample at the address is to be blamed on an atomic instruction, or on the short loop
 * that retries a compare-and-swap. */
bool psc_symbols_is_atomic(struct psc_symbols *symbols, const char *module, uint64_t address);

/* Without Zydis or x86-64, nothing is found to be atomic. */
bool psc_symbols_can_decode(void);

#endif

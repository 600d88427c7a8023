/* The places of a leaf's ranks, one copy of each, so that they can be compared by address. */
#ifndef PSC_AGENTS_LEAF_PLACES_H
#define PSC_AGENTS_LEAF_PLACES_H

#include "agents/leaf/space.h"
#include "agents/symbols.h"

struct psc_places;

struct psc_places *psc_places_create(void);
/* Accepts NULL. */
void psc_places_destroy(struct psc_places *places);

/* Where `call` was made that returns to `address`. `module` is NULL if it lies in none. */
const struct psc_place *psc_places_call(struct psc_places *places, const struct psc_module *module,
                                        uint64_t address, const char *call);

/* The same for an OpenMP construct. */
const struct psc_place *psc_places_construct(struct psc_places *places,
                                             const struct psc_module *module, psc_code code);

/* The one copy of any place. */
const struct psc_place *psc_places_copy(struct psc_places *places, struct psc_place place);

struct psc_symbols *psc_places_symbols(const struct psc_places *places);

/* The function that holds the place, or its module if it has no name. */
const struct psc_place *psc_places_function(struct psc_places *places,
                                            const struct psc_place *place);

/* Stores the frames that a return address stands for, innermost first, and returns how many. */
size_t psc_places_frames(struct psc_places *places, struct psc_frame frame,
                         struct psc_place *frames, size_t capacity);

#endif

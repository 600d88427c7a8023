/* The places of a leaf's ranks, one copy of each, so that they can be compared by address. */
#ifndef PSC_AGENTS_LEAF_PLACES_H
#define PSC_AGENTS_LEAF_PLACES_H

#include "common/place.h"
#include "proto/segment.h"

struct psc_places;

struct psc_places *psc_places_create(void);
/* Accepts NULL. */
void psc_places_destroy(struct psc_places *places);

/* Where `call` was made that returns to `address`. `module` is NULL if it lies in none. */
const struct psc_place *psc_places_call(struct psc_places *places, const struct psc_module *module,
                                        uint64_t address, const char *call);

/* The function that holds the place, or its module if it has no name. */
const struct psc_place *psc_places_function(struct psc_places *places,
                                            const struct psc_place *place);

/* Stores the frames that a return address stands for, innermost first, and returns how many. */
size_t psc_places_frames(struct psc_places *places, const struct psc_module *module,
                         uint64_t address, struct psc_place *frames, size_t capacity);

#endif

/* Where in the program's own code samples were taken. A leaf keeps one copy of each such stack, and
 * names its addresses only when someone asks. */
#ifndef PSC_AGENTS_LEAF_TRACES_H
#define PSC_AGENTS_LEAF_TRACES_H

#include "agents/leaf/places.h"
#include "agents/tree/summary.h"

struct psc_trace {
    /* Innermost first, and not beyond the start of an OpenMP region or task. */
    struct psc_frame frames[PSC_PATH_FRAMES];
    uint32_t depth;
    enum psc_activity activity; /* of the library that the first frame had called, if any */

    bool is_atomic;
    const struct psc_place *atomic; /* its place; NULL until it is needed */
    struct psc_path *path;          /* NULL until it is asked for */
};

struct psc_traces;

/* Borrows the places. */
struct psc_traces *psc_traces_create(struct psc_places *places);
/* Accepts NULL. */
void psc_traces_destroy(struct psc_traces *traces);

/* `sample` may be NULL, and then the trace has no frames. */
struct psc_trace *psc_traces_find(struct psc_traces *traces, struct psc_space *space,
                                  const struct psc_stack_sample *sample);

/* A function without a name has the offset of its start. */
const struct psc_path *psc_traces_path(struct psc_traces *traces, struct psc_trace *trace);

#endif

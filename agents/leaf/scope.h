/* The part of a rank's run that findings are confined to. */
#ifndef PSC_AGENTS_LEAF_SCOPE_H
#define PSC_AGENTS_LEAF_SCOPE_H

#include "proto/segment.h"

/* A rank's main loop; it has none if there are no iterations. */
struct psc_loop {
    int64_t from, until;
    int64_t iterations;
};

/* All zeroes is the whole run. */
struct psc_scope {
    bool is_confined;
    const char *name;
    bool excludes[PSC_MAX_CONTEXTS];
    int64_t from, until; /* if not 0, only what was met between these times */
    int64_t resumed;     /* when the iterations that --delay skips were seen to be over, or 0 */
    double seconds;
    int64_t executions;
};

/* For what was met in a context, first and last at these times. */
static inline bool psc_scope_holds(const struct psc_scope *scope, unsigned context, int64_t first,
                                   int64_t last)
{
    return !scope->excludes[context % PSC_MAX_CONTEXTS] &&
           (!scope->until || (last >= scope->from && first <= scope->until));
}

#endif

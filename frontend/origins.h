/* The code that is to blame for the waits at a site: the difference between the two sides of its
 * delay, and of the delays that it passes on to. */
#ifndef PSC_FRONTEND_ORIGINS_H
#define PSC_FRONTEND_ORIGINS_H

#include "agents/tree/delay.h"

struct psc_origin {
    struct psc_excess what; /* its path begins at the function to name; it owns the sets */
    double share;           /* of the waits */
    double direct_share;    /* of the late ranks' own excess */
    double doubtful_share;  /* by which `share` may be off, from sampling */
    double heaviest;        /* the share that `what` was taken from */
};

/* An empty array of struct psc_origin. */
GArray *psc_origins_create(void);

/* Adds to the origin of the same function, or the same two calls, with the shares times `weight`.
 */
void psc_origins_add(GArray *origins, const struct psc_origin *origin, double weight);

/* Whether the two are of the same function, or the same two calls. */
bool psc_origins_agree(const struct psc_origin *a, const struct psc_origin *b);

/* Largest share first. */
void psc_origins_sort(GArray *origins);

/* Keeps only the ranks that are among the others, unless none is. */
void psc_ranks_narrow(struct psc_rankset *ranks, const struct psc_rankset *others);

/* The origins of every delay of the summary, by the address of that delay. */
GHashTable *psc_origins_trace(const struct psc_summary *summary);

#endif

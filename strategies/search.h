/* The search from the whole to the part. A property is tried on the whole run; where it holds, its
 * refinements and its narrower places are the next experiment's candidates. Every experiment starts
 * again from the top, so the search follows a program whose behaviour changes. Pure. */
#ifndef PSC_STRATEGIES_SEARCH_H
#define PSC_STRATEGIES_SEARCH_H

#include "common/place.h"
#include "properties/property.h"

/* What one rank did at one call site. Equal places have the same address. */
struct psc_site {
    const struct psc_place *place;
    const struct psc_place *function;
    struct psc_metrics metrics;
    unsigned requests; /* set by the search: PSC_REQUEST_ bits */
    double explained;  /* used by the search */
};

struct psc_observation {
    double phase_seconds;
    struct psc_site **sites; /* those of one function next to each other */
    size_t count;
    bool lacks[PSC_PROPERTY_FAMILIES]; /* what these are about, so they are not tried */
};

/* A property that holds on one rank, at the narrowest place where it does. A wider place stands
 * for those of its sites at which it does not hold alone. */
struct psc_result {
    const struct psc_property *property;
    enum psc_extent extent;
    const struct psc_place *place; /* NULL for the run */
    struct psc_verdict verdict;
    double phase_seconds;
    struct psc_metrics metrics;
    struct psc_site *const *sites;
    size_t site_count;
    bool refined; /* other results explain it */
};

typedef void psc_result_handler(const struct psc_result *result, void *context);

/* An experiment that brought something new, in words. The strings are interned. */
struct psc_step {
    GPtrArray *candidates, *requests, *proven;
};

struct psc_search;

struct psc_search *psc_search_create(double threshold);
/* Accepts NULL. */
void psc_search_destroy(struct psc_search *search);

/* Tries this experiment's candidates on one rank, and sets its sites' requests. */
void psc_search_evaluate(struct psc_search *search, const struct psc_observation *observation,
                         psc_result_handler *handler, void *context);

/* Ends the experiment. True if the next one has candidates that this one had not. Requests are
 * recorded only if the ranks are `still_running` to serve them. */
bool psc_search_conclude(struct psc_search *search, bool still_running);

/* Of struct psc_step. */
const GArray *psc_search_steps(const struct psc_search *search);

#endif

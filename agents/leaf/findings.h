/* Writes what the search finds on single ranks into a summary. */
#ifndef PSC_AGENTS_LEAF_FINDINGS_H
#define PSC_AGENTS_LEAF_FINDINGS_H

#include "agents/leaf/profile.h"
#include "agents/tree/summary.h"

/* Where the results of one rank go. */
struct psc_ledger {
    struct psc_summary *summary;
    int rank;
    bool cluster;   /* merge them with those of other ranks */
    bool cut_short; /* the rank has ended without finalising MPI */
    double threshold;
    double life; /* seconds */
};

/* The result's sites are those of struct psc_profile. Returns the finding, or NULL past the limit.
 */
struct psc_merged_finding *psc_ledger_add(const struct psc_ledger *ledger,
                                          const struct psc_result *result);

/* Of an array of each thread's seconds: adds to `threads`, unless that is NULL, those that have a
 * notable part of what the worst one has, and returns their mean. */
double psc_threads_pick(const GArray *seconds, struct psc_rankset *threads);

/* Runs the search's experiment on the rank, and adds the results and the rank's totals. */
void psc_ledger_evaluate(const struct psc_ledger *ledger, struct psc_search *search,
                         const struct psc_observation *observation);

void psc_summary_add_steps(struct psc_summary *summary, const struct psc_search *search);

#endif

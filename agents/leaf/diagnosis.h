/* Runs the search on a leaf's ranks, one experiment at a time. */
#ifndef PSC_AGENTS_LEAF_DIAGNOSIS_H
#define PSC_AGENTS_LEAF_DIAGNOSIS_H

#include "agents/leaf/inquest.h"
#include "agents/tree/summary.h"
#include "proto/messages.pb-c.h"

struct psc_diagnosis;

/* Borrows `ranks`, an array of struct psc_rank that may grow. */
struct psc_diagnosis *psc_diagnosis_create(const struct psc_inquest *inquest, int job_size,
                                           const Psc__Settings *settings);
/* Accepts NULL. */
void psc_diagnosis_destroy(struct psc_diagnosis *diagnosis);

/* When the next experiment is due. */
int64_t psc_diagnosis_due(const struct psc_diagnosis *diagnosis);

/* Evaluates this experiment's candidates, and makes the requests of the next. If `last`, goes on
 * until nothing is left to refine. Returns whether the user would want to hear of it at once. */
bool psc_diagnosis_experiment(struct psc_diagnosis *diagnosis, bool last);

/* Whether there has been an experiment since the last summary was taken. */
bool psc_diagnosis_has_news(const struct psc_diagnosis *diagnosis);

/* Needs news. The summary is the caller's. */
struct psc_summary *psc_diagnosis_take_summary(struct psc_diagnosis *diagnosis);

#endif

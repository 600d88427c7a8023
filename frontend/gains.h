/* Predicts the wall time that a job would save. docs/properties.md explains the model. */
#ifndef PSC_FRONTEND_GAINS_H
#define PSC_FRONTEND_GAINS_H

#include "agents/tree/delay.h"
#include "report/report.h"

/* The sites of a finding that has so many nanoseconds, each with its part of them. Returns an array
 * of struct psc_path. */
GArray *psc_finding_sites(const struct psc_merged_finding *merged, double ns);

/* NULL if nothing is known about that kind of wait there. */
const struct psc_delay *psc_delay_at(const struct psc_summary *summary,
                                     const struct psc_place *place, enum psc_metric cost);

/* Nanoseconds by which the late ranks' own work took longer, and saved if it did not. */
double psc_delay_excess(const struct psc_delay *delay);
double psc_delay_gain(const struct psc_summary *summary, const struct psc_delay *delay);

/* The nanoseconds that less work in this function can save at most, as some rank does not run it.
 */
double psc_function_bound(const struct psc_summary *summary, const struct psc_place *place);

/* Sets the gains of a finding whose clusters are known. */
void psc_finding_predict(struct psc_finding *finding, const struct psc_merged_finding *merged,
                         const struct psc_summary *summary, double threshold);

#endif

/* The phases of a job and their efficiencies, and when in the run a finding exists. */
#ifndef PSC_FRONTEND_PHASES_H
#define PSC_FRONTEND_PHASES_H

#include "agents/tree/summary.h"
#include "report/report.h"

/* Of the largest job, also sets the run's efficiency, iterations and phase. `wanted` is what the
 * user asked findings to be confined to, in words, or NULL. */
void psc_report_add_phases(struct psc_report *report, const struct psc_summary *summary, int job,
                           bool is_largest, const char *wanted);

/* Sets the finding's phase, the part of the run that it is confined to, and its growth. */
void psc_finding_date(struct psc_finding *finding, const struct psc_merged_finding *merged,
                      const struct psc_summary *summary);

#endif

/* Puts the origins of waits into findings: as their causes, and as one LoadImbalance for each
 * function that makes ranks late. */
#ifndef PSC_FRONTEND_CAUSES_H
#define PSC_FRONTEND_CAUSES_H

#include "frontend/origins.h"
#include "report/report.h"

struct psc_causes;

/* Borrows the summary. */
struct psc_causes *psc_causes_create(const struct psc_summary *summary);
void psc_causes_destroy(struct psc_causes *causes);

/* Replaces the finding's late ranks and threads by what they did, as far as that is known. The
 * finding and `merged` must outlive `causes`. */
void psc_causes_explain(struct psc_causes *causes, struct psc_finding *finding,
                        const struct psc_merged_finding *merged);

/* Marks as refined the explained findings that an imbalance gathers. */
void psc_causes_add_imbalances(const struct psc_causes *causes, struct psc_report *report, int job,
                               double threshold);

#endif

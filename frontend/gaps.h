/* Says in a report what was not seen of a job, and why. */
#ifndef PSC_FRONTEND_GAPS_H
#define PSC_FRONTEND_GAPS_H

#include "agents/tree/summary.h"
#include "report/report.h"

/* Adds notes and lost ranks, and clears run.complete if anything is missing. Until the job has
 * `ended`, ranks that have not been heard from may yet be. */
void psc_report_add_gaps(struct psc_report *report, const struct psc_summary *summary, int job_size,
                         bool ended);

/* Names the modules of the report's findings that have no lines. */
void psc_report_note_missing_lines(struct psc_report *report);

#endif

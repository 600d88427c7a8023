/* Turns a job's summary into the findings, calls and search of a report. */
#ifndef PSC_FRONTEND_RESULTS_H
#define PSC_FRONTEND_RESULTS_H

#include "agents/tree/summary.h"
#include "report/report.h"

/* Stuck ranks are a finding only if the whole job `hangs`. */
void psc_report_add_results(struct psc_report *report, const struct psc_summary *summary, int job,
                            bool hangs);

#endif

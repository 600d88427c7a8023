/* Turns a job's summary into the findings, calls and search of a report. */
#ifndef PSC_FRONTEND_RESULTS_H
#define PSC_FRONTEND_RESULTS_H

#include "agents/tree/summary.h"
#include "report/report.h"

enum {
    PSC_MAX_PARTS = 5 /* of a finding */
};

/* Appends a finding with the property's key, and its words for this call. */
struct psc_finding *psc_report_add_property(struct psc_report *report,
                                            const struct psc_property *property, const char *call,
                                            int job);

/* Stuck ranks are a finding only if the whole job `hangs`. */
void psc_report_add_results(struct psc_report *report, const struct psc_summary *summary, int job,
                            double threshold, bool hangs);

#endif

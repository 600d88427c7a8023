/* One finding on a page. */
#ifndef PSC_REPORT_TEXT_FINDING_H
#define PSC_REPORT_TEXT_FINDING_H

#include "report/page.h"
#include "report/report.h"

enum psc_detail {
    PSC_DETAIL_BRIEF,   /* what, where, the cost, the first cause and the gain */
    PSC_DETAIL_SUMMARY, /* every row, with the head of each list */
    PSC_DETAIL_FULL,
};

/* Adds findings[index], numbered from 1. Advice that a finding shortly before it has is not
 * repeated. */
void psc_page_add_finding(struct psc_page *page, const struct psc_run *run,
                          const GPtrArray *findings, guint index, enum psc_detail detail);

/* Adds a wait that a LoadImbalance gathers, in brief and without a number. */
void psc_page_add_gathered_wait(struct psc_page *page, const struct psc_run *run,
                                const struct psc_finding *wait);

#endif

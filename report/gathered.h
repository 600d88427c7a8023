/* The waits that a LoadImbalance gathers. They are marked as refined, like what refinements or a
 * hang explain, but are ordered, counted and shown differently. */
#ifndef PSC_REPORT_GATHERED_H
#define PSC_REPORT_GATHERED_H

#include "report/report.h"

/* A set of the report's findings. The caller unrefs it. */
GHashTable *psc_report_gathered_waits(const struct psc_report *report);

#endif

/* The report for people: 80 columns, and no control character but the newline.
 * The caller checks the stream for write errors. */
#ifndef PSC_REPORT_TEXT_H
#define PSC_REPORT_TEXT_H

#include "report/report.h"

#include <stdio.h>

/* The verdict, the efficiency, the first unrefined findings and the notes. With max_findings 0, as
 * many as fit on one screen, five at most. Where some are left out it points to "psc_report FILE",
 * with report->path for FILE if that is set. */
void psc_report_print_summary(const struct psc_report *report, FILE *stream, int max_findings);

/* The same with every unrefined finding in full, the gathered waits, the efficiencies, the
 * behaviour classes, and a table of the top MPI calls. */
void psc_report_print_text(const struct psc_report *report, FILE *stream);

#endif

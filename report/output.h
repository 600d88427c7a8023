/* Puts a report into a file, in any format, whole or not at all. */
#ifndef PSC_REPORT_OUTPUT_H
#define PSC_REPORT_OUTPUT_H

#include "report/report.h"

#include <stdio.h>

/* One output format. The caller checks the stream for write errors. */
typedef void psc_printer(const struct psc_report *report, FILE *stream);

/* Treats the path as psc_report_save describes. */
bool psc_report_write(const struct psc_report *report, psc_printer *print, const char *path,
                      GError **error);

/* False if a second report would be appended to the first, as on a pipe. */
bool psc_report_can_rewrite(const char *path);

#endif

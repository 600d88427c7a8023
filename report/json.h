/* The whole report as JSON, for scripts. */
#ifndef PSC_REPORT_JSON_H
#define PSC_REPORT_JSON_H

#include "report/report.h"

#include <stdio.h>

void psc_report_print_json(const struct psc_report *report, FILE *stream);

#endif

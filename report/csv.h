/* The findings as CSV (RFC 4180), for spreadsheets. */
#ifndef PSC_REPORT_CSV_H
#define PSC_REPORT_CSV_H

#include "report/report.h"

#include <stdio.h>

void psc_report_print_csv(const struct psc_report *report, FILE *stream);

#endif

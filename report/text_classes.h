/* The behaviour classes of a report, as text. */
#ifndef PSC_REPORT_TEXT_CLASSES_H
#define PSC_REPORT_TEXT_CLASSES_H

#include "report/page.h"
#include "report/report.h"

/* Adds nothing unless there are several. */
void psc_page_add_classes(struct psc_page *page, const struct psc_report *report);

#endif

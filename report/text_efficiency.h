/* The efficiencies, phases and iterations on a page. Each adds nothing if none was measured. */
#ifndef PSC_REPORT_TEXT_EFFICIENCY_H
#define PSC_REPORT_TEXT_EFFICIENCY_H

#include "report/page.h"
#include "report/report.h"

/* One line, to follow the verdict. */
void psc_page_add_efficiency_line(struct psc_page *page, const struct psc_report *report);

/* A table of the run and each phase, and what its columns mean. */
void psc_page_add_efficiency_table(struct psc_page *page, const struct psc_report *report);

#endif

/* What removing a finding would gain, and when in the run it holds. */
#ifndef PSC_REPORT_TEXT_GAIN_H
#define PSC_REPORT_TEXT_GAIN_H

#include "report/text_view.h"

/* Each adds nothing where nothing is known. */

/* "balance it and the run gets 29% shorter", or "remove it and ...". */
void psc_view_add_promise(const struct psc_view *view);
void psc_view_add_gain_row(const struct psc_view *view);

void psc_view_add_when(const struct psc_view *view);
void psc_view_add_when_row(const struct psc_view *view);

#endif

/* Who was late, and what they did meanwhile. */
#ifndef PSC_REPORT_TEXT_CAUSE_H
#define PSC_REPORT_TEXT_CAUSE_H

#include "report/text_view.h"

/* Whether the finding is an imbalance whose first cause names code. That leads its text, in place
 * of the finding's place. */
bool psc_view_leads_with_cause(const struct psc_view *view);

/* "refine (mesh.c:210) takes 3.6 s longer on rank 1", or "late: rank 1". The finding has one. */
void psc_view_add_first_cause(const struct psc_view *view, const char *mark);

/* A row for each cause that does not lead the text, or one for all if none names code. */
void psc_view_add_cause_rows(const struct psc_view *view);

#endif

/* What the properties of a Periscope 1.5 or 2.x report mean in our model. */
#ifndef PSC_REPORT_PERISCOPE_H
#define PSC_REPORT_PERISCOPE_H

#include "report/report.h"
#include "report/xml_tree.h"

/* The kind of region that stands for the finding's place, such as "DO_REGION". */
const char *psc_periscope_region(const struct psc_finding *finding);

/* Gives a finding that has its name and threads the key, call, advice, evidence and seconds that
 * its element implies. On failure *culprit is the node that the error is about. */
bool psc_periscope_adopt(struct psc_report *report, struct psc_finding *finding,
                         const struct psc_node *property, const struct psc_node **culprit,
                         GError **error);

/* Call after the last property. */
void psc_periscope_finish(struct psc_report *report);

#endif

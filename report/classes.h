/* Behaviour classes: the ranks of a job, grouped by their severities in all findings at once. */
#ifndef PSC_REPORT_CLASSES_H
#define PSC_REPORT_CLASSES_H

#include "report/report.h"

/* A finding in which the ranks of the job differ, as it holds in one class. */
struct psc_trait {
    const char *key, *name;
    bool refined;
    enum psc_extent extent;
    struct psc_place place;
    double severity; /* mean over the ranks of the class on which it holds */
    double share;    /* of the class's ranks: those */
};

struct psc_class {
    int job;
    struct psc_rankset *ranks;
    GArray *traits; /* struct psc_trait, in the order of the findings */
};

/* Of struct psc_class, the largest first, for the job of the first finding. Lost ranks are in none,
 * so it is empty if nothing was measured. The caller unrefs it. */
GPtrArray *psc_report_classes(const struct psc_report *report);

#endif

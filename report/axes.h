/* The severities of one job's ranks, with one axis for each property and place. */
#ifndef PSC_REPORT_AXES_H
#define PSC_REPORT_AXES_H

#include "report/report.h"

/* Ranks that have about this severity. It borrows them from the report. */
struct psc_level {
    const struct psc_rankset *ranks;
    double severity;
};

/* Several findings share an axis if the ranks were not merged, or only some are refined. */
struct psc_axis {
    const struct psc_finding *finding; /* the first */
    GArray *levels;                    /* struct psc_level */
    double lowest, highest;            /* of the levels */
    int covered;                       /* ranks on any level */
};

/* Of struct psc_axis, in the order of the findings. A LoadImbalance stands for the waits that it
 * gathers. */
GPtrArray *psc_axes_create(const struct psc_report *report, int job);

#endif

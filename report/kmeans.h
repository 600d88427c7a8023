/* Weighted k-means that chooses k. Deterministic. */
#ifndef PSC_REPORT_KMEANS_H
#define PSC_REPORT_KMEANS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PSC_MAX_GROUPS = 8,
    PSC_MAX_DIMENSIONS = 32,
};

struct psc_points {
    size_t count, dimensions; /* at least one point */
    float *coordinates;       /* point after point */
    int *weights;             /* above 0 */
};

/* Whether points that span this much of one dimension may stay together. */
typedef bool psc_likeness(double lowest, double highest);

/* Sets each point's group, and returns k: the first at which every group is `alike` in every
 * dimension, or PSC_MAX_GROUPS. A group can be empty. Going by the span, not by the sum of squares,
 * sets one outlier apart from a million. */
int psc_kmeans(const struct psc_points *points, psc_likeness *alike, uint8_t *groups);

#endif

/* Properties: conditions on the metrics of one place on one rank. Pure. */
#ifndef PSC_PROPERTIES_PROPERTY_H
#define PSC_PROPERTIES_PROPERTY_H

#include "proto/metrics.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PSC_METRIC_BIT(id) (UINT64_C(1) << PSC_METRIC_##id)

/* What a report calls a property at calls whose lower-case name contains `call`. */
struct psc_label {
    const char *call; /* NULL in the last label, which fits every call */
    const char *id;   /* Periscope 1.5's, or one of ours from 1000 on */
    const char *name;
    const char *advice; /* NULL: that of the last label */
};

struct psc_property {
    const char *key;
    const char *refines;  /* key of the property that must hold first, or NULL */
    enum psc_metric cost; /* the seconds that it costs */
    uint64_t evidence;    /* metric bits */
    uint64_t doubt;       /* metric bits: seconds by which the cost may be off */
    bool needs_sizes;     /* a histogram of message sizes sharpens it */
    bool needs_samples;   /* they show where it is, or what causes it */
    bool is_derived;      /* the agents work it out, and no search tries it */
    bool is_state;        /* of the run as it stands */
    const struct psc_label *labels;
    const char *advice_if_all_late; /* where each thread is the late one now and then; or NULL */
};

enum psc_property_family {
    PSC_MPI_PROPERTIES,
    PSC_OPENMP_PROPERTIES,
    PSC_RUN_PROPERTIES,
    PSC_PROPERTY_FAMILIES,
};

/* Each table ends with a NULL key. A refinement follows its parent. */
extern const struct psc_property *const psc_properties[PSC_PROPERTY_FAMILIES];

/* NULL for an unknown key. */
const struct psc_property *psc_property_find(const char *key);

/* The first whose cost this is, or NULL. */
const struct psc_property *psc_property_costing(enum psc_metric cost);

/* The property that a Periscope 1.5 or 2.x report means by this name, or NULL. */
const struct psc_property *psc_property_named(const char *name);

/* The id, name and advice at a call such as "MPI_Ibcast", or at several calls (NULL). */
struct psc_label psc_property_label(const struct psc_property *property, const char *call);

struct psc_verdict {
    bool holds;
    double seconds;
    double severity; /* percent of the phase */
    double confidence;
};

/* Whether so many seconds of a phase are more than `threshold` percent, and more than noise. */
bool psc_is_severe(double seconds, double phase_seconds, double threshold);

struct psc_verdict psc_property_evaluate(const struct psc_property *property,
                                         const struct psc_metrics *metrics, double phase_seconds,
                                         double threshold);

#endif

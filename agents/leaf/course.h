/* How the cost of a profile develops over the run. */
#ifndef PSC_AGENTS_LEAF_COURSE_H
#define PSC_AGENTS_LEAF_COURSE_H

#include "agents/leaf/profile.h"

struct psc_rank;

/* Call when its metrics are new. Also takes from them what --delay skips. */
void psc_course_note(const struct psc_rank *rank, struct psc_profile *profile);

/* Shares out the profile's cost over PSC_COURSE_BINS equal parts of a life of so many seconds. */
void psc_course_add(const struct psc_profile *profile, enum psc_metric cost, double life,
                    double *bins);

#endif

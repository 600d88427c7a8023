/* The leader of a team works out who has lost how much time, and to which construct. */
#ifndef PSC_MONITOR_OPENMP_RECKONING_H
#define PSC_MONITOR_OPENMP_RECKONING_H

#include "monitor/openmp/team.h"

/* For the stretch that a barrier, or the end of the region, has ended at `now`. */
void psc_reckon_barrier(struct psc_team *team, psc_code barrier, uint64_t now,
                        struct psc_segment *segment);

/* For the serial code before an outermost region, whose size is known. */
void psc_reckon_serial(struct psc_team *team, struct psc_segment *segment);

#endif

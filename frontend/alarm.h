/* Tells the user of a hang while the job runs: in a batch job, the report may be hours away. */
#ifndef PSC_FRONTEND_ALARM_H
#define PSC_FRONTEND_ALARM_H

#include "agents/tree/branch.h"

/* Says so when the job begins to hang, and when it moves on. `raised` starts as false. */
void psc_alarm_update(bool *raised, const struct psc_branch *branch, double hang_seconds);

#endif

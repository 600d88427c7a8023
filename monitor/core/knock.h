/* Finds the door of this host, where ranks are taken in. On the frontend's host that is the
 * frontend. On any other, the job's first rank starts an agent to keep one. */
#ifndef PSC_MONITOR_CORE_KNOCK_H
#define PSC_MONITOR_CORE_KNOCK_H

#include "proto/join.h"

/* Whether the process was started under a frontend. */
bool psc_knock_is_expected(struct psc_wishes *wishes);

/* Expects no answer. `segment` is a descriptor, or -1. */
bool psc_knock_join(const struct psc_join *join, int segment);

/* Returns when the agent lets go, is gone, or has had two seconds. */
void psc_knock_leave(const struct psc_join *join);

#endif

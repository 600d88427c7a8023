/* Saves the report again and again while the run goes on, so that it can be read live and survives
 * a SIGKILL. A forked copy of the frontend does the writing: a slow disk must not hold up the loop,
 * on which ranks and agents wait. */
#ifndef PSC_FRONTEND_CHECKPOINT_H
#define PSC_FRONTEND_CHECKPOINT_H

#include "frontend/root.h"

struct psc_checkpoints;

/* Borrows all. `begun` is the report as it is at the start, and stays so. A propfile of NULL stands
 * for a default name. Returns NULL for a file that can only be written once, such as a pipe. */
struct psc_checkpoints *psc_checkpoints_start(struct event_base *base, const struct psc_root *root,
                                              struct psc_report *begun, const char *propfile);

/* Waits for a write that is under way. Returns the path of the checkpoints, which the caller frees,
 * or NULL if none was saved. Accepts NULL. */
char *psc_checkpoints_stop(struct psc_checkpoints *checkpoints);

#endif

/* The live progress line on standard error. */
#ifndef PSC_FRONTEND_PROGRESS_H
#define PSC_FRONTEND_PROGRESS_H

#include "frontend/root.h"

struct psc_progress;

/* Borrows base and root. NULL if standard error is not a terminal that can show the line. */
struct psc_progress *psc_progress_create(struct event_base *base, const struct psc_root *root);
/* Leaves no trace on the terminal. Accepts NULL. */
void psc_progress_destroy(struct psc_progress *progress);

/* Gives the whole terminal back until the next second. Accepts NULL. */
void psc_progress_hide(struct psc_progress *progress);

#endif

/* Runs the launch line beside the frontend's event loop, and passes signals on to it. */
#ifndef PSC_FRONTEND_LAUNCH_H
#define PSC_FRONTEND_LAUNCH_H

#include "frontend/keeper.h"
#include "frontend/progress.h"

#include <event2/event.h>

struct psc_launch;
typedef struct psc_launch psc_launch;

/* Borrows base. From now on the passed signals do not end the frontend: one that comes before the
 * line starts is passed on then, and one that comes after its end cannot cost the report. */
struct psc_launch *psc_launch_create(struct event_base *base);
/* Accepts NULL. */
void psc_launch_destroy(struct psc_launch *launch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(psc_launch, psc_launch_destroy)

/* Starts the line and runs the loop until it has ended. Progress may be NULL. */
struct psc_ending psc_launch_run(struct psc_launch *launch, const struct psc_line *line,
                                 struct psc_progress *progress);

#endif

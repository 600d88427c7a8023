/* The hooks of post, start, complete and wait. A post is numbered like a message to each origin,
 * and a complete like one to each target. */
#ifndef PSC_MONITOR_MPI_EPOCHS_H
#define PSC_MONITOR_MPI_EPOCHS_H

#include "monitor/mpi/args.h"

void psc_after_window_post(struct psc_call *call, const struct psc_args *args);
void psc_after_window_start(struct psc_call *call, const struct psc_args *args);
void psc_after_window_complete(struct psc_call *call, const struct psc_args *args);
void psc_after_window_wait(struct psc_call *call, const struct psc_args *args);

void psc_before_forget_group(const struct psc_args *args);

#endif

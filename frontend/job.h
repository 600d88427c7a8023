/* One job of the run, of MPI or of a single process, at the root: its tree, and the rounds in which
 * it ends. */
#ifndef PSC_FRONTEND_JOB_H
#define PSC_FRONTEND_JOB_H

#include "agents/agent.h"
#include "proto/channel.h"
#include "report/report.h"

struct psc_job;

/* `first` is the call of its first leaf. Borrows `root` and `settings`. */
struct psc_job *psc_job_create(const struct psc_agent *root, Psc__Settings *settings,
                               const Psc__Call *first, uint32_t max_fan, int number);
/* Accepts NULL. */
void psc_job_destroy(struct psc_job *job);

/* Takes a call or an attachment. Owns the channel if it returns true. */
bool psc_job_greet(struct psc_job *job, struct psc_channel *channel, const Psc__Frame *frame);

/* The launch line has ended, so the job's ranks have, whatever its leaves believe. */
void psc_job_close(struct psc_job *job);

/* Whether it has ended with all its ranks, so that no further leaf can belong to it. */
bool psc_job_is_full_and_ended(const struct psc_job *job);

/* Whether all its agents have had their last word, and have gone. */
bool psc_job_is_over(const struct psc_job *job);

/* Adds to the report, and clears run.complete if anything is missing. Adds the ranks' time in MPI,
 * and their whole time, to the two sums. */
void psc_job_fill_report(const struct psc_job *job, struct psc_report *report, double *mpi_ns,
                         double *phase_ns);

#endif

/* What the frontend knows of a run and the agents do not: how it began and how it ended. */
#ifndef PSC_FRONTEND_OUTCOME_H
#define PSC_FRONTEND_OUTCOME_H

#include "frontend/keeper.h"
#include "frontend/options.h"

/* Fills the run's date, time, directory, command, strategy and threshold. Call at the start. */
void psc_outcome_begin(struct psc_report *report, const struct psc_options *options);

/* Marks a checkpoint as partial. Call after psc_root_fill_report. */
void psc_outcome_midway(struct psc_report *report, double seconds);

/* Fills exit_status and wall_seconds, clears complete after an abnormal end, and adds notes on the
 * end and on what could not be seen. Call after psc_root_fill_report. */
void psc_outcome_end(struct psc_report *report, const struct psc_options *options,
                     const struct psc_ending *ending);

/* The frontend's exit status after this ending. */
int psc_outcome_status(const struct psc_ending *ending);

#endif

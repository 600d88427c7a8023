/* The phases of a rank: those around its main loop, and those that the program marks. */
#ifndef PSC_AGENTS_LEAF_PHASES_H
#define PSC_AGENTS_LEAF_PHASES_H

#include "agents/leaf/rank.h"
#include "proto/messages.pb-c.h"

/* Finds the rank's loop, and sets its scope. Call it before the rank is observed. */
void psc_phases_choose(struct psc_rank *rank, const Psc__Settings *settings);

/* Tells each costly profile its phase. Call it after the rank is observed. */
void psc_phases_label(struct psc_rank *rank);

/* Adds how the rank has used its time in each phase, and how busy it was. */
void psc_phases_summarise(struct psc_rank *rank, struct psc_summary *summary);

#endif

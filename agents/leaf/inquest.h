/* Looks into why ranks and threads were late: compares what the two sides of a wait have done since
 * they last met. Each side is booked by its own leaf. */
#ifndef PSC_AGENTS_LEAF_INQUEST_H
#define PSC_AGENTS_LEAF_INQUEST_H

#include "agents/leaf/accounts.h"
#include "agents/leaf/intake.h"

struct psc_inquest {
    struct psc_accounts *accounts;
    const GPtrArray *ranks;
    GHashTable *by_number; /* the same */
    const struct psc_intake *intake;
};

/* A psc_match_handler: books the waiting side, and charges the late one. */
void psc_inquest_open(const struct psc_match *match, void *inquest);

/* Books the late side. The rank's samples must have been read up to its arrival. */
void psc_inquest_answer(const struct psc_inquest *inquest, const struct psc_charge *charge);

/* The same for both sides of a record from the rank's ring of OpenMP stretches. */
void psc_inquest_add_stretch(const struct psc_inquest *inquest, struct psc_rank *rank,
                             const struct psc_record *record);

/* Books the serial code that the ranks are in, and then summarises. */
void psc_inquest_summarise(const struct psc_inquest *inquest, bool with_waits,
                           struct psc_summary *summary);

#endif

/* The record of a search, in words: what each experiment tried, asked for and proved. */
#ifndef PSC_STRATEGIES_JOURNAL_H
#define PSC_STRATEGIES_JOURNAL_H

#include "strategies/search.h"

enum psc_entry_kind {
    PSC_TRIED,
    PSC_REQUESTED,
    PSC_PROVEN,
};

/* A property at a place. Of one that is tried, `place` is where its parent held. */
struct psc_entry {
    enum psc_entry_kind kind;
    const struct psc_property *property;
    enum psc_extent extent;
    const struct psc_place *place;
    unsigned request;
};

/* An empty set of struct psc_entry, and how to add a copy of one. */
GHashTable *psc_entries_create(void);
void psc_entries_add(GHashTable *entries, const struct psc_entry *entry);

struct psc_journal {
    GHashTable *written; /* entries */
    GArray *steps;       /* struct psc_step */
};

void psc_journal_init(struct psc_journal *journal);
void psc_journal_clear(struct psc_journal *journal);

/* If any entry is new, adds a step: all candidates, and the new requests and proofs. */
void psc_journal_write(struct psc_journal *journal, GHashTable *entries, bool with_requests);

#endif

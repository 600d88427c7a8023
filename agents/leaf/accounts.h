/* A leaf's side of each site's delay: what its ranks did while they were late, or before they
 * waited. Addresses get their names only when a summary is made. */
#ifndef PSC_AGENTS_LEAF_ACCOUNTS_H
#define PSC_AGENTS_LEAF_ACCOUNTS_H

#include "agents/leaf/rank.h"
#include "agents/tree/delay.h"

/* One of three things, by which of its fields are set. */
struct psc_pursuit {
    struct psc_trace *trace; /* sampled code */
    /* Time between two calls that no sample accounts for; either may be unknown. */
    const struct psc_place *next, *previous;
    enum psc_activity activity;
    const struct psc_profile *call; /* a long MPI call of the late rank */
};

/* Whose time is being booked. */
struct psc_booking {
    struct psc_account *account;
    int rank;
    bool is_late;
    double weight;
};

struct psc_accounts;

/* Borrows the traces. */
struct psc_accounts *psc_accounts_create(struct psc_traces *traces);
/* Accepts NULL. */
void psc_accounts_destroy(struct psc_accounts *accounts);

/* Valid until the next call: past the limit, the small ones are forgotten. */
struct psc_account *psc_accounts_find(struct psc_accounts *accounts, uint64_t site);
void psc_accounts_forget(struct psc_accounts *accounts, uint64_t site);

/* `thread` is -1 unless the time is that of one thread of a team. */
void psc_account_book(const struct psc_booking *booking, struct psc_pursuit pursuit, double ns,
                      double variance, int thread);

void psc_account_add(const struct psc_booking *booking, enum psc_delay_sum sum, double ns);

/* The ranks' profiles must be up to date. Without their MPI waits, nothing is found from those. */
void psc_accounts_summarise(const struct psc_accounts *accounts, const GPtrArray *ranks,
                            bool with_waits, struct psc_summary *summary);

#endif

/* --explain: the search's steps on standard error, as they come in. */
#ifndef PSC_FRONTEND_EXPLAIN_H
#define PSC_FRONTEND_EXPLAIN_H

#include "agents/tree/summary.h"

/* Prints what is not in `printed`, a set of interned strings, and adds it. */
void psc_explain(const struct psc_summary *summary, int job, GHashTable *printed);

#endif

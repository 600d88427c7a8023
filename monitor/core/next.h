/* Finds the function that a caller would have reached without the monitor. */
#ifndef PSC_MONITOR_CORE_NEXT_H
#define PSC_MONITOR_CORE_NEXT_H

#include "monitor/core/guest.h"

#include <stdatomic.h>

/* A symbol that the monitor exports. */
struct psc_symbol {
    void *_Atomic next; /* set once it is known to be the same for every caller */
    const char *name;
};

/* Any symbol, as the object that holds `caller` sees it; NULL if it sees none. Slow. */
void *psc_lookup(const char *name, const void *caller);

/* The same for a variable, of which the executable may hold the copy that everyone uses. */
void *psc_lookup_variable(const char *name, const void *caller);

/* Like psc_lookup, but remembers. As a last resort takes any loaded definition, and then a function
 * that returns 1. */
void *psc_next_for(struct psc_symbol *symbol, const void *caller);

/* What psc_next_for remembers for this caller alone, or NULL. */
void *psc_next_routed(const struct psc_symbol *symbol, const void *caller);

/* Makes sure that psc_next_for will look nothing up for this caller, if the symbol exists. */
void psc_next_prepare_for(struct psc_symbol *symbol, const void *caller);

/* Sets `next` if it can be known without a caller. Looking a symbol up waits for any dlopen in
 * progress, so a process whose threads call at once does this beforehand. */
void psc_next_prepare(struct psc_symbol *symbol);

static inline void *psc_next_shared(struct psc_symbol *symbol)
{
    return atomic_load_explicit(&symbol->next, memory_order_relaxed);
}

static inline void *psc_next(struct psc_symbol *symbol, const void *caller)
{
    void *next = psc_next_shared(symbol);

    return PSC_UNLIKELY(!next) ? psc_next_for(symbol, caller) : next;
}

#endif

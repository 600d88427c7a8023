/* Address ranges, sorted for look-up. */
#ifndef PSC_AGENTS_SYMBOLS_SPANS_H
#define PSC_AGENTS_SYMBOLS_SPANS_H

#include <glib.h>
#include <stdint.h>

struct psc_span {
    uint64_t start;
    uint64_t end;
    void *owner;
};

GArray *psc_spans_create(void);
void psc_spans_add(GArray *spans, uint64_t start, uint64_t end, void *owner);

/* Needed between the last addition and the first look-up. */
void psc_spans_sort(GArray *spans);

/* The owner of the span that holds the address, or NULL. Of equal spans, the one added first. */
void *psc_spans_find(const GArray *spans, uint64_t address);

#endif

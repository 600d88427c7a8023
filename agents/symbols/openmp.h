/* Finds the directive behind code that a compiler made for OpenMP.
 *
 * GCC gives no line to the calls that start a single, sections, ordered or loop construct, nor to
 * implicit barriers: they show the line of whatever precedes them in the file. But the code that
 * runs right after such a start, or right before such a barrier, is the construct's own. */
#ifndef PSC_AGENTS_SYMBOLS_OPENMP_H
#define PSC_AGENTS_SYMBOLS_OPENMP_H

#include "agents/symbols/code.h"
#include "agents/symbols/debuginfo.h"
#include "agents/symbols/sources.h"

/* Borrowed from one module. */
struct psc_openmp_clues {
    const struct psc_code *code;
    struct psc_debuginfo *info;
    struct psc_sources *sources;
};

/* Moves the place of an outlined function's entry to its directive, and names that as the call. */
void psc_openmp_correct_entry(struct psc_sources *sources, struct psc_place *place);

/* Moves the place of a call into the runtime, which has a byte at the address, to its directive.
 * The place's call is the construct. The line becomes 0 if it may be any of several, Returns false
 * if it may be wrong, as no directive was found. */
bool psc_openmp_correct_call(const struct psc_openmp_clues *clues, uint64_t address,
                             struct psc_place *place);

/* Whether a function of an OpenMP runtime is one that is called for the construct. */
bool psc_symbol_is_construct(const char *symbol, const char *construct);

#endif

/* The OpenMP directives of a source file in C, C++ or Fortran, and how far each one reaches. Those
 * that come out of macros are not seen. */
#ifndef PSC_AGENTS_SYMBOLS_DIRECTIVES_H
#define PSC_AGENTS_SYMBOLS_DIRECTIVES_H

#include "agents/symbols/sources.h"

#include <stdbool.h>
#include <stdint.h>

/* A combined directive is of several kinds. */
enum psc_directive_kind {
    PSC_DIRECTIVE_PARALLEL = 1 << 0,
    PSC_DIRECTIVE_LOOP = 1 << 1,
    PSC_DIRECTIVE_WORKSHARE = 1 << 2,
    PSC_DIRECTIVE_SECTIONS = 1 << 3,
    PSC_DIRECTIVE_SINGLE = 1 << 4,
    PSC_DIRECTIVE_MASTER = 1 << 5,
    PSC_DIRECTIVE_ORDERED = 1 << 6,
    PSC_DIRECTIVE_CRITICAL = 1 << 7,
    PSC_DIRECTIVE_BARRIER = 1 << 8,
    PSC_DIRECTIVE_TASK = 1 << 9,
    PSC_DIRECTIVE_TASKLOOP = 1 << 10,
};

struct psc_directive {
    unsigned kinds;
    uint32_t first_line;
    uint32_t last_line; /* of the directive itself */
    uint32_t end_line;  /* of the code that it applies to */
    bool is_nowait;
};

/* The innermost directive of one of the kinds that reaches over the line, or NULL. The search ends
 * at a parallel region. */
const struct psc_directive *psc_directive_around(struct psc_source *source, uint32_t line,
                                                 unsigned kinds);

#endif

/* The instructions of one function, and the ways between them. */
#ifndef PSC_AGENTS_SYMBOLS_FLOW_H
#define PSC_AGENTS_SYMBOLS_FLOW_H

#include "agents/symbols/code.h"
#include "agents/symbols/decode.h"

#include <glib.h>

/* The instructions of the function that holds the address, in order, as far as they can be decoded
 * from its start. The caller frees the array. */
GArray *psc_flow_decode(const struct psc_code *code, uint64_t address);

/* The instruction that has a byte at the address, or NULL. */
const struct psc_instruction *psc_flow_find(const GArray *flow, uint64_t address);

/* Returns whether to go on beyond the instruction. */
typedef bool psc_flow_visitor(const struct psc_instruction *instruction, void *context);

enum psc_flow_direction {
    PSC_FLOW_FORWARD,
    PSC_FLOW_BACKWARD
};

/* Visits what can run after or before an instruction of the flow: the nearest first, each once, and
 * a few hundred at most. Stays in the function. */
void psc_flow_walk(const GArray *flow, const struct psc_instruction *from,
                   enum psc_flow_direction direction, psc_flow_visitor *visit, void *context);

#endif

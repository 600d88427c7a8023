/* Steps from a frame to its caller's, by a module's unwind tables. */
#ifndef PSC_AGENTS_SYMBOLS_RULES_H
#define PSC_AGENTS_SYMBOLS_RULES_H

#include "proto/stack.h"

#include <elfutils/libdw.h>
#include <glib.h>
#include <stdbool.h>

/* A frame, and the copy of the stack that it lies in. */
struct psc_frame {
    uint64_t pc;
    bool is_at_return; /* else pc is the instruction that was interrupted */
    uint64_t registers[PSC_STACK_REGISTERS];
    const unsigned char *stack;
    uint64_t stack_address;
    uint64_t stack_size;
};

/* A row of an unwind table in a form that is quick to apply, and equal for equal rows. NULL if the
 * row describes no caller. */
GBytes *psc_rule_compile(Dwarf_Frame *row);

/* Makes the frame its caller's. False if the copy of the stack does not tell. */
bool psc_rule_apply(GBytes *rule, struct psc_frame *frame);

#endif

/* A copy of a thread's registers and of the top of its stack, for the agent to unwind. */
#ifndef PSC_PROTO_STACK_H
#define PSC_PROTO_STACK_H

#include <stdint.h>

enum {
    PSC_STACK_REGISTERS = 32,
    PSC_STACK_BYTES = 32768,
};

struct psc_stack_sample {
    uint64_t pc;
    uint64_t
        registers[PSC_STACK_REGISTERS]; /* by DWARF number; at least callee-saved ones and sp */
    uint64_t address;                   /* of bytes[0] in the process */
    uint64_t size;                      /* of the bytes that are filled */
    unsigned char bytes[PSC_STACK_BYTES];
};

#endif

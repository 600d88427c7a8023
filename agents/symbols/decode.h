/* What psc needs to know about a machine instruction. */
#ifndef PSC_AGENTS_SYMBOLS_DECODE_H
#define PSC_AGENTS_SYMBOLS_DECODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum psc_instruction_kind {
    PSC_INSTRUCTION_PLAIN,
    PSC_INSTRUCTION_PADDING,
    PSC_INSTRUCTION_TEST_RESULT, /* of a call that returns a bool */
    PSC_INSTRUCTION_ATOMIC,
    PSC_INSTRUCTION_COMPARE_AND_SWAP, /* atomic too */
    PSC_INSTRUCTION_CALL,
    PSC_INSTRUCTION_BRANCH, /* goes on either at its target or at the next instruction */
    PSC_INSTRUCTION_JUMP,   /* or a return or a trap: never goes on at the next instruction */
    PSC_INSTRUCTION_SWITCH, /* a jump to where a register says */
};

struct psc_instruction {
    uint64_t address;
    uint64_t end;
    /* Where it leads, or else the variable that it takes its operand from; 0 if registers decide.
     */
    uint64_t target;
    uint64_t switched_from; /* psc_flow_decode sets it for the first instruction of a case */
    enum psc_instruction_kind kind;
};

/* Whether it may go on at its target. */
static inline bool psc_is_jump(const struct psc_instruction *instruction)
{
    return instruction->kind == PSC_INSTRUCTION_JUMP || instruction->kind == PSC_INSTRUCTION_BRANCH;
}

/* False without Zydis, and on other processors than x86-64. */
bool psc_can_decode(void);

/* Decodes the first instruction of the bytes, which lie at `address`. */
bool psc_decode(const unsigned char *bytes, size_t size, uint64_t address,
                struct psc_instruction *instruction);

#endif

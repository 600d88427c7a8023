/* A module's machine code and unwind tables, which even a stripped file has. Addresses are those of
 * the file. */
#ifndef PSC_AGENTS_SYMBOLS_CODE_H
#define PSC_AGENTS_SYMBOLS_CODE_H

#include <elfutils/libdw.h>
#include <stdint.h>

struct psc_code;

/* Borrows the file. */
struct psc_code *psc_code_create(Elf *elf);
void psc_code_destroy(struct psc_code *code);

/* The bytes from the address to the end of its segment; NULL if the file has none there. */
const unsigned char *psc_code_bytes(const struct psc_code *code, uint64_t address, size_t *size);

/* What .eh_frame says about an instruction, for the caller to free; NULL if nothing. */
Dwarf_Frame *psc_code_frame(const struct psc_code *code, uint64_t address);

struct psc_function {
    uint64_t start; /* 0 if no unwind table covers the address */
    uint64_t limit; /* where the next function starts */
};

struct psc_function psc_code_function(const struct psc_code *code, uint64_t address);

#endif

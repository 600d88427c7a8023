/* The functions in a module's ELF symbol table. */
#ifndef PSC_AGENTS_SYMBOLS_SYMTAB_H
#define PSC_AGENTS_SYMBOLS_SYMTAB_H

#include <libelf.h>
#include <stdint.h>

struct psc_symtab;

/* Reads the fullest table of the two files, when first asked. Borrows both; `debug` may be NULL. */
struct psc_symtab *psc_symtab_create(Elf *module, Elf *debug);
void psc_symtab_destroy(struct psc_symtab *symtab);

/* The symbol whose own bytes hold the address, or NULL. */
const char *psc_symtab_name(struct psc_symtab *symtab, uint64_t address);

/* Where the function starts; 0 unless exactly one has that symbol. */
uint64_t psc_symtab_address(struct psc_symtab *symtab, const char *name);

#endif

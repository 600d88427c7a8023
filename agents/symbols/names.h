/* Functions' names as their authors wrote them. Names are interned, and NULL where unknown. */
#ifndef PSC_AGENTS_SYMBOLS_NAMES_H
#define PSC_AGENTS_SYMBOLS_NAMES_H

#include <elfutils/libdw.h>
#include <stdbool.h>

/* Demangled, without parameters and without the suffixes of the compiler's clones. */
const char *psc_name_of_symbol(const char *symbol);

/* The qualified name of a function or of an inlined copy. Code that OpenMP moved out of a function
 * has the name of that function. */
const char *psc_name_of_function(Dwarf_Die *function);

/* Whether clang made the function out of a part of another, of which its name tells nothing. */
bool psc_is_nameless_outline(Dwarf_Die *function);

/* What all the instances of a template are called. */
const char *psc_name_of_template(const char *name);

/* The name that the linker knows the function by, or NULL. Not interned. */
const char *psc_symbol_of_function(Dwarf_Die *function);

/* Whether the symbol is the MPI function `call` in one of its bindings. */
bool psc_symbol_is_call(const char *symbol, const char *call);

#endif

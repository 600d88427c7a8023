/* The rows of a compilation unit's line table. */
#ifndef PSC_AGENTS_SYMBOLS_LINES_H
#define PSC_AGENTS_SYMBOLS_LINES_H

#include "common/place.h"

#include <elfutils/libdw.h>
#include <stdbool.h>

/* Interned. Stays relative only where the build hid its folder (-fdebug-prefix-map). */
const char *psc_line_path(Dwarf_Die *unit, const char *path);

uint64_t psc_line_address(Dwarf_Line *row);

/* The row's file and line. Accepts NULL. */
struct psc_place psc_line_place(Dwarf_Die *unit, Dwarf_Line *row);

/* NULL after the last one. */
Dwarf_Line *psc_line_numbered(Dwarf_Die *unit, size_t number);

/* The row of the first statement that starts at the address, or NULL. */
Dwarf_Line *psc_line_first_at(Dwarf_Die *unit, uint64_t address);

/* Whether the byte before the address has another line. */
bool psc_line_starts_at(Dwarf_Die *unit, uint64_t address);

#endif

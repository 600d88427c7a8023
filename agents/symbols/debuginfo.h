/* An index over a module's DWARF. A compilation unit is read when an address first falls in it. */
#ifndef PSC_AGENTS_SYMBOLS_DEBUGINFO_H
#define PSC_AGENTS_SYMBOLS_DEBUGINFO_H

#include "common/place.h"

#include <libelf.h>
#include <stdbool.h>

struct psc_debuginfo;

/* Borrows the file. NULL if its DWARF describes no code. */
struct psc_debuginfo *psc_debuginfo_open(Elf *elf);
/* Accepts NULL. */
void psc_debuginfo_close(struct psc_debuginfo *info);

/* Whether a source file is one of MPI's or the system's headers. Accepts NULL. */
bool psc_is_library_header(const char *file);

/* Function, file and line of an instruction, as far as known, and then of each call by which it was
 * inlined. Leaves out what was inlined from a library's header. Returns how many it stored. */
size_t psc_debuginfo_frames(struct psc_debuginfo *info, uint64_t address, struct psc_place *frames,
                            size_t capacity);

/* The function with code of its own that starts at the address, and its first line. */
struct psc_place psc_debuginfo_entry(struct psc_debuginfo *info, uint64_t address);

/* Whether the instruction has a line of its own, rather than that of the one before it. */
bool psc_debuginfo_starts_line(struct psc_debuginfo *info, uint64_t address);

/* A call instruction. Compilers describe them only when they optimise. */
struct psc_call_site {
    uint64_t address;   /* of one of its bytes */
    const char *callee; /* its symbol; NULL for a call through a pointer */
    uint64_t target;    /* an address in the callee; 0 if known only by its symbol */
    bool is_tail;
};

/* The call whose last byte is at the address, or NULL. */
const struct psc_call_site *psc_debuginfo_call(struct psc_debuginfo *info, uint64_t address);

/* The call sites that are tail jumps out of the function that holds the address; NULL if none. */
const GPtrArray *psc_debuginfo_tail_calls(struct psc_debuginfo *info, uint64_t address);

#endif

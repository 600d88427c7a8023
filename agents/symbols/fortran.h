/* Checks a Fortran line table against the source.
 *
 * gfortran gives a continued statement its last line. Worse, gfortran 12 gives a call no line of
 * its own if it has an intent(out) argument, as `ierror` is in the MPI modules, and only plain
 * variables as arguments: it gets the line of the procedure, `if` or `do` around it. */
#ifndef PSC_AGENTS_SYMBOLS_FORTRAN_H
#define PSC_AGENTS_SYMBOLS_FORTRAN_H

#include "agents/symbols/sources.h"
#include "common/place.h"

/* The line of the statement that makes the place's call; 0 if it may be any of several. The
 * place's own line if the file is not Fortran or says nothing about it. */
uint32_t psc_fortran_line_of_call(struct psc_sources *sources, const struct psc_place *place);

/* The last line of the `do` loop that follows the line; that line itself if none follows. */
uint32_t psc_fortran_end_of_loop(struct psc_source *source, uint32_t line);

#endif

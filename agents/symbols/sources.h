/* The source files of one module. Files changed after it was built are not believed. */
#ifndef PSC_AGENTS_SYMBOLS_SOURCES_H
#define PSC_AGENTS_SYMBOLS_SOURCES_H

#include <glib.h>
#include <time.h>

enum psc_language {
    PSC_LANGUAGE_OTHER,
    PSC_LANGUAGE_FIXED_FORTRAN,
    PSC_LANGUAGE_FREE_FORTRAN,
};

/* By the file's name. */
enum psc_language psc_language_of(const char *path);

struct psc_source {
    enum psc_language language;
    char **lines; /* none if the file cannot be read or is not believed */
    /* What fortran.c and directives.c make of the lines; NULL until first needed. */
    GArray *statements;
    GArray *directives;
};

struct psc_sources;

struct psc_sources *psc_sources_create(time_t built);
void psc_sources_destroy(struct psc_sources *sources);

/* Reads each file once. The path must be interned. */
struct psc_source *psc_sources_get(struct psc_sources *sources, const char *path);

#endif

/* Amounts, ranks and places as people read them. */
#ifndef PSC_REPORT_PHRASE_H
#define PSC_REPORT_PHRASE_H

#include "report/report.h"

/* A plain value, so that `psc_phrase_seconds(x).text` can be an argument. A negative or NAN amount
 * is "-". */
struct psc_phrase {
    char text[160];
};

struct psc_phrase psc_phrase_seconds(double seconds);            /* "12.5 s", "480 ms" */
struct psc_phrase psc_phrase_percent(double percent);            /* "31%", "6.4%" */
struct psc_phrase psc_phrase_bytes(double bytes);                /* "512 B", "1.05 MB" */
struct psc_phrase psc_phrase_number(double number);              /* "1,048,576", "0.25" */
struct psc_phrase psc_phrase_count(int count, const char *noun); /* "1 rank", "2 ranks" */

/* "rank 3", "ranks 0-510,513", "ranks 0,2,...,98"; a long list ends in "... (812 in all)". */
struct psc_phrase psc_phrase_ranks(const struct psc_rankset *ranks);

/* "rank 1" or "threads 1-3 of rank 1"; without MPI, "threads 1-3" or "the program". */
struct psc_phrase psc_phrase_who(const struct psc_run *run, const struct psc_rankset *ranks,
                                 const struct psc_rankset *threads);

/* psc_place_describe, with a function's name cut to so many characters. The caller frees it. */
char *psc_phrase_place(const struct psc_place *place, int longest_name);
/* The same after the call, as in "MPI_Recv in f (a.c:10)", and fit for a place that is unknown. */
char *psc_phrase_site(const struct psc_place *place, int longest_name);
/* Whether it names a function, a file or a module. */
bool psc_place_is_known(const struct psc_place *place);

#endif

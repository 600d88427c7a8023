/* A place in the measured program. */
#ifndef PSC_COMMON_PLACE_H
#define PSC_COMMON_PLACE_H

#include <glib.h>
#include <stdint.h>

/* A plain value: its strings come from psc_intern, so they are compared by address and never
 * freed. What is unknown is NULL or 0. */
struct psc_place {
    const char *call;     /* the MPI function called here, or a construct such as "omp for" */
    const char *function; /* the user's function, demangled */
    const char *file;
    const char *module; /* path of the executable or library */
    uint64_t offset;    /* address in the module; only where there is no line */
    uint32_t line;
};

/* How wide a finding's place is. */
enum psc_extent {
    PSC_EXTENT_SITE,     /* one call site */
    PSC_EXTENT_FUNCTION, /* several sites of one function; the line is that of the heaviest */
    PSC_EXTENT_RUN,      /* sites of several functions; the place is empty but for a shared call */
};

/* What a late rank or thread did at a place. */
enum psc_activity {
    PSC_ACTIVITY_UNKNOWN,
    PSC_ACTIVITY_COMPUTING,
    PSC_ACTIVITY_OFF_CPU, /* asleep, preempted or in the kernel, as for I/O */
    PSC_ACTIVITY_IN_MPI,  /* and not waiting there for another rank */
    PSC_ACTIVITY_IN_OPENMP,
};

/* The one copy of a text, made valid UTF-8. NULL for NULL and for an empty text. */
const char *psc_intern(const char *text);

/* For GHashTable keys that point to a place. */
guint psc_place_hash(gconstpointer place);
gboolean psc_place_equal(gconstpointer a, gconstpointer b);

/* An order that is the same in every process. */
int psc_place_compare(const struct psc_place *a, const struct psc_place *b);

/* What tells the place's function from others: its name or, without one, the offset. */
static inline struct psc_place psc_place_function_only(const struct psc_place *place)
{
    return (struct psc_place){.function = place->function,
                              .module = place->module,
                              .offset = place->function ? 0 : place->offset};
}

/* Of at least one frame of inlined calls, innermost first: the first that is in the file of the
 * last. Those before it are helpers from headers. */
size_t psc_first_own_frame(const struct psc_place *frames, size_t count);

/* "exchange (halo.c:41)", "exchange (libx.so+0x1a2b)", "libx.so+0x1a2b" or "the whole run".
 * Leaves the call out. The caller frees the text. */
char *psc_place_describe(const struct psc_place *place);

#endif

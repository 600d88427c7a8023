/* A set of ranks. Memory follows the span from its lowest to its highest member. */
#ifndef PSC_COMMON_RANKSET_H
#define PSC_COMMON_RANKSET_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Ranks run from 0 to PSC_MAX_RANKS - 1. Readers refuse others; adding one is a bug. */
#ifndef PSC_MAX_RANKS
#define PSC_MAX_RANKS (1 << 24)
#endif

struct psc_rankset;
typedef struct psc_rankset psc_rankset;

struct psc_rankset *psc_rankset_create(void);
/* Accepts NULL. */
void psc_rankset_destroy(struct psc_rankset *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(psc_rankset, psc_rankset_destroy)

void psc_rankset_add(struct psc_rankset *set, int rank);
void psc_rankset_add_all(struct psc_rankset *set, const struct psc_rankset *other);
void psc_rankset_remove_all(struct psc_rankset *set, const struct psc_rankset *other);
bool psc_rankset_has(const struct psc_rankset *set, int rank);
bool psc_rankset_overlaps(const struct psc_rankset *a, const struct psc_rankset *b);
int psc_rankset_count(const struct psc_rankset *set);

/* The lowest member above `rank`, or -1. Start with -1. */
int psc_rankset_next(const struct psc_rankset *set, int rank);
/* The highest member, or -1. */
int psc_rankset_last(const struct psc_rankset *set);
/* An order that depends on the members alone; 0 for equal sets. The set that holds the lowest
 * rank of those that only one holds comes first. */
int psc_rankset_compare(const struct psc_rankset *a, const struct psc_rankset *b);

/* The ranks from `first` on as 64 bits, the lowest bit first; and how to add such bits. */
uint64_t psc_rankset_bits(const struct psc_rankset *set, int first);
void psc_rankset_add_bits(struct psc_rankset *set, int first, uint64_t bits);

/* The ranks first, first + stride, ... last. */
struct psc_range {
    int first, last, stride;
};

void psc_rankset_add_range(struct psc_rankset *set, struct psc_range range);
/* Steps to the range after this one; false at the end. Start with last = -1. */
bool psc_rankset_next_range(const struct psc_rankset *set, struct psc_range *range);

/* Ranges with an optional stride: "0-510,513,600-700:2". Empty for the empty set. */
char *psc_rankset_format(const struct psc_rankset *set);
/* Takes ranges in any order, and white space around them. */
struct psc_rankset *psc_rankset_parse(const char *text, GError **error);

/* The wire form: strided ranges or a bitmap, whichever is shorter. Equal sets give equal bytes;
 * the empty set gives none. */
GBytes *psc_rankset_encode(const struct psc_rankset *set);
/* Adds the encoded ranks to set. Distrusts the bytes: false if they are malformed, and then the
 * set is as it was. */
bool psc_rankset_add_encoded(struct psc_rankset *set, const uint8_t *bytes, size_t size);

#endif

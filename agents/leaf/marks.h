/* The most recent marks, by id, in a fixed amount of memory. */
#ifndef PSC_AGENTS_LEAF_MARKS_H
#define PSC_AGENTS_LEAF_MARKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct psc_mark {
    uint64_t id;
    int64_t time;
    int64_t error; /* how far the time may be off, if it comes from another host's clock */
    int64_t apart; /* how long before that its rank last waited for the other; 0 if never */
};

struct psc_marks;

struct psc_marks *psc_marks_create(void);
/* Accepts NULL. */
void psc_marks_destroy(struct psc_marks *marks);

/* Grows to hold what so many ranks wait for. */
void psc_marks_expect(struct psc_marks *marks, unsigned ranks);

void psc_marks_add(struct psc_marks *marks, struct psc_mark mark);

/* False if it has not come, or was pushed out. */
bool psc_marks_find(const struct psc_marks *marks, uint64_t id, struct psc_mark *mark);

#endif

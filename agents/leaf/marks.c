#include "agents/leaf/marks.h"

#include "proto/segment.h"

#include <glib.h>

enum {
    /* Two full rings: a mark outlives the round in which it is read, and the next. */
    MARKS_PER_RANK = 2 * PSC_RING_RECORDS,
    MAX_MARKS = 1 << 23,
};

/* Marks are numbered from 1 as they come, and kept in a ring. Those whose ids end alike form a
 * chain, newest first, which ends where the ring has moved on. */
struct entry {
    uint64_t id;
    int64_t time, apart;
    uint32_t error;
    uint32_t older;
};

struct psc_marks {
    struct entry *ring;
    uint32_t *newest;
    uint32_t capacity, count;
};

struct psc_marks *psc_marks_create(void)
{
    struct psc_marks *marks = g_new0(struct psc_marks, 1);

    psc_marks_expect(marks, 1);
    return marks;
}

void psc_marks_destroy(struct psc_marks *marks)
{
    if (!marks)
        return;
    g_free(marks->ring);
    g_free(marks->newest);
    g_free(marks);
}

void psc_marks_expect(struct psc_marks *marks, unsigned ranks)
{
    struct psc_marks old = *marks;
    uint32_t wanted = MAX(marks->capacity, MARKS_PER_RANK);

    while (wanted < MAX_MARKS && wanted / MARKS_PER_RANK < ranks)
        wanted *= 2;
    if (wanted == old.capacity)
        return;
    *marks = (struct psc_marks){g_new0(struct entry, wanted), g_new0(uint32_t, wanted), wanted, 0};
    for (uint32_t age = MIN(old.count, old.capacity); age-- > 0;) {
        const struct entry *entry = &old.ring[(old.count - age) & (old.capacity - 1)];
        psc_marks_add(marks, (struct psc_mark){entry->id, entry->time, entry->error, entry->apart});
    }
    g_free(old.ring);
    g_free(old.newest);
}

void psc_marks_add(struct psc_marks *marks, struct psc_mark mark)
{
    uint32_t *newest = &marks->newest[mark.id & (marks->capacity - 1)];

    marks->ring[++marks->count & (marks->capacity - 1)] = (struct entry){
        mark.id, mark.time, mark.apart, (uint32_t)CLAMP(mark.error, 0, UINT32_MAX), *newest};
    *newest = marks->count;
}

bool psc_marks_find(const struct psc_marks *marks, uint64_t id, struct psc_mark *mark)
{
    uint32_t number = marks->newest[id & (marks->capacity - 1)];

    /* Ages grow along a chain, also when the numbers have wrapped. */
    for (uint32_t least = 0;
         marks->count - number >= least && marks->count - number < marks->capacity;) {
        const struct entry *entry = &marks->ring[number & (marks->capacity - 1)];
        if (entry->id == id) {
            *mark = (struct psc_mark){id, entry->time, entry->error, entry->apart};
            return true;
        }
        least = marks->count - number + 1;
        number = entry->older;
    }
    return false;
}

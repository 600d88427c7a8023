#include "agents/leaf/marks.h"

#include <glib.h>

enum {
    WAYS = 4,
    SETS_PER_RANK = 8192,
    MAX_SETS = 1 << 20,
};

/* Ids are hashes, so their bits choose a set. In it, the newest mark comes first. */
struct psc_marks {
    struct psc_mark (*sets)[WAYS];
    size_t set_count;
};

struct psc_marks *psc_marks_create(void)
{
    struct psc_marks *marks = g_new0(struct psc_marks, 1);

    psc_marks_expect(marks, 2);
    return marks;
}

void psc_marks_destroy(struct psc_marks *marks)
{
    if (marks)
        g_free(marks->sets);
    g_free(marks);
}

void psc_marks_expect(struct psc_marks *marks, unsigned ranks)
{
    struct psc_marks old = *marks;
    size_t wanted = MAX(marks->set_count, SETS_PER_RANK);

    while (wanted < MAX_SETS && wanted < (size_t)ranks * SETS_PER_RANK)
        wanted *= 2;
    if (wanted == old.set_count)
        return;
    marks->sets = g_malloc0_n(wanted, sizeof *marks->sets);
    marks->set_count = wanted;
    for (size_t set = 0; set < old.set_count; set++)
        for (int way = WAYS; way-- > 0;)
            if (old.sets[set][way].id)
                psc_marks_add(marks, old.sets[set][way]);
    g_free(old.sets);
}

static struct psc_mark *set_of(const struct psc_marks *marks, uint64_t id)
{
    return marks->sets[id & (marks->set_count - 1)];
}

void psc_marks_add(struct psc_marks *marks, struct psc_mark mark)
{
    struct psc_mark *set = set_of(marks, mark.id);

    memmove(&set[1], &set[0], (WAYS - 1) * sizeof *set);
    set[0] = mark;
}

const struct psc_mark *psc_marks_find(const struct psc_marks *marks, uint64_t id)
{
    const struct psc_mark *set = set_of(marks, id);

    for (int way = 0; way < WAYS; way++)
        if (set[way].id == id)
            return &set[way];
    return NULL;
}

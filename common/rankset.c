/* The set itself: a window of a bitmap of all ranks. */
#include "common/rankset.h"

#include <string.h>

enum {
    WORD_BITS = 64,
    MAX_WORDS = PSC_MAX_RANKS / WORD_BITS,
    /* "0,2,4" is no longer than "0-4:2", and easier to read. */
    SHORTEST_STRIDED_RANGE = 4,
};

struct psc_rankset {
    uint64_t *words; /* words[0] is word `begin` of the whole bitmap */
    int begin, end;
};

struct psc_rankset *psc_rankset_create(void)
{
    return g_new0(struct psc_rankset, 1);
}

void psc_rankset_destroy(struct psc_rankset *set)
{
    if (!set)
        return;
    g_free(set->words);
    g_free(set);
}

static uint64_t word_at(const struct psc_rankset *set, int index)
{
    return index >= set->begin && index < set->end ? set->words[index - set->begin] : 0;
}

/* Widens the window to hold these ranks, by at least half, so that adding one at a time is cheap
 * in either direction. */
static void cover(struct psc_rankset *set, int first, int last)
{
    g_assert(first >= 0 && first <= last && last < PSC_MAX_RANKS);
    int begin = first / WORD_BITS;
    int end = last / WORD_BITS + 1;
    int size = set->end - set->begin;

    if (begin >= set->begin && end <= set->end)
        return;
    if (size) {
        int low = MAX(set->begin - size / 2, 0);
        int high = MIN(set->end + size / 2, MAX_WORDS);
        begin = begin < set->begin ? MIN(begin, low) : set->begin;
        end = end > set->end ? MAX(end, high) : set->end;
    }
    uint64_t *words = g_new0(uint64_t, end - begin);
    if (size)
        memcpy(words + (set->begin - begin), set->words, size * sizeof *words);
    g_free(set->words);
    *set = (struct psc_rankset){words, begin, end};
}

void psc_rankset_add(struct psc_rankset *set, int rank)
{
    cover(set, rank, rank);
    set->words[rank / WORD_BITS - set->begin] |= UINT64_C(1) << rank % WORD_BITS;
}

uint64_t psc_rankset_bits(const struct psc_rankset *set, int first)
{
    int shift = first % WORD_BITS;
    uint64_t low = word_at(set, first / WORD_BITS) >> shift;

    return shift ? low | word_at(set, first / WORD_BITS + 1) << (WORD_BITS - shift) : low;
}

void psc_rankset_add_bits(struct psc_rankset *set, int first, uint64_t bits)
{
    if (!bits)
        return;
    int shift = first % WORD_BITS;
    int last = first + WORD_BITS - 1 - __builtin_clzll(bits);

    cover(set, first, last);
    set->words[first / WORD_BITS - set->begin] |= bits << shift;
    if (last / WORD_BITS > first / WORD_BITS)
        set->words[last / WORD_BITS - set->begin] |= bits >> (WORD_BITS - shift);
}

void psc_rankset_add_all(struct psc_rankset *set, const struct psc_rankset *other)
{
    int first = psc_rankset_next(other, -1);
    int last = psc_rankset_last(other);

    if (first < 0)
        return;
    cover(set, first, last);
    for (int i = first / WORD_BITS; i <= last / WORD_BITS; i++)
        set->words[i - set->begin] |= other->words[i - other->begin];
}

void psc_rankset_remove_all(struct psc_rankset *set, const struct psc_rankset *other)
{
    int end = MIN(set->end, other->end);

    for (int i = MAX(set->begin, other->begin); i < end; i++)
        set->words[i - set->begin] &= ~other->words[i - other->begin];
}

bool psc_rankset_has(const struct psc_rankset *set, int rank)
{
    return rank >= 0 && (word_at(set, rank / WORD_BITS) >> rank % WORD_BITS & 1);
}

bool psc_rankset_overlaps(const struct psc_rankset *a, const struct psc_rankset *b)
{
    int end = MIN(a->end, b->end);

    for (int i = MAX(a->begin, b->begin); i < end; i++)
        if (a->words[i - a->begin] & b->words[i - b->begin])
            return true;
    return false;
}

int psc_rankset_count(const struct psc_rankset *set)
{
    int count = 0;

    for (int i = 0; i < set->end - set->begin; i++)
        count += __builtin_popcountll(set->words[i]);
    return count;
}

int psc_rankset_next(const struct psc_rankset *set, int rank)
{
    if (rank >= PSC_MAX_RANKS)
        return -1;
    int from = MAX(rank + 1, set->begin * WORD_BITS);
    uint64_t mask = UINT64_MAX << from % WORD_BITS;

    for (int i = from / WORD_BITS; i < set->end; i++, mask = UINT64_MAX) {
        uint64_t word = set->words[i - set->begin] & mask;
        if (word)
            return i * WORD_BITS + __builtin_ctzll(word);
    }
    return -1;
}

int psc_rankset_last(const struct psc_rankset *set)
{
    for (int i = set->end - 1; i >= set->begin; i--)
        if (word_at(set, i))
            return (i + 1) * WORD_BITS - 1 - __builtin_clzll(word_at(set, i));
    return -1;
}

static uint64_t lowest_bit(uint64_t word)
{
    return word & -word;
}

int psc_rankset_compare(const struct psc_rankset *a, const struct psc_rankset *b)
{
    int first_a = psc_rankset_next(a, -1);
    int first_b = psc_rankset_next(b, -1);
    int end = MAX(a->end, b->end);

    if (first_a != first_b)
        return (unsigned)first_a < (unsigned)first_b ? -1 : 1;
    for (int i = first_a / WORD_BITS; i < end; i++) {
        uint64_t difference = word_at(a, i) ^ word_at(b, i);
        if (difference)
            return word_at(a, i) & lowest_bit(difference) ? -1 : 1;
    }
    return 0;
}

/* The word with bits 0, stride, 2 * stride, ... */
static uint64_t comb(int stride)
{
    uint64_t teeth = 1;

    for (int width = stride; width < WORD_BITS; width *= 2)
        teeth |= teeth << width;
    return teeth;
}

void psc_rankset_add_range(struct psc_rankset *set, struct psc_range range)
{
    g_assert(range.stride > 0 && range.stride <= PSC_MAX_RANKS);
    uint64_t teeth = comb(range.stride);

    cover(set, range.first, range.last);
    for (int rank = range.first; rank <= range.last;) {
        uint64_t bits = teeth << rank % WORD_BITS;
        if (rank / WORD_BITS == range.last / WORD_BITS)
            bits &= UINT64_MAX >> (WORD_BITS - 1 - range.last % WORD_BITS);
        set->words[rank / WORD_BITS - set->begin] |= bits;
        rank += __builtin_popcountll(bits) * range.stride;
    }
}

/* The last of the members that follow `rank` at this stride with no other between them. */
static int follow_stride(const struct psc_rankset *set, int rank, int stride)
{
    uint64_t teeth = comb(stride);

    for (;; rank += stride) {
        unsigned bit = (unsigned)rank % WORD_BITS;
        uint64_t expected = teeth & (UINT64_MAX >> bit);
        uint64_t difference = expected ^ (word_at(set, rank / WORD_BITS) >> bit);
        uint64_t matched = expected & (lowest_bit(difference) - 1);
        rank += (__builtin_popcountll(matched) - 1) * stride;
        if (psc_rankset_next(set, rank) != rank + stride)
            return rank;
    }
}

bool psc_rankset_next_range(const struct psc_rankset *set, struct psc_range *range)
{
    int first = psc_rankset_next(set, range->last);

    if (first < 0)
        return false;
    *range = (struct psc_range){first, first, 1};
    int second = psc_rankset_next(set, first);
    if (second < 0)
        return true;
    int stride = second - first;
    int last = follow_stride(set, second, stride);
    if (stride == 1 || (last - first) / stride + 1 >= SHORTEST_STRIDED_RANGE)
        *range = (struct psc_range){first, last, stride};
    return true;
}

/* A rank set as bytes: a form byte, then base-128 numbers.
 *   FORM_RANGES  per range: ranks skipped since the last range, members - 1, and, if there are
 *                several, stride - 1
 *   FORM_BITMAP  the lowest rank, then one bit per rank from that one on */
#include "common/rankset.h"

enum {
    FORM_RANGES,
    FORM_BITMAP,
};

struct input {
    const uint8_t *next, *end;
};

static void put_number(GByteArray *bytes, unsigned number)
{
    do {
        uint8_t byte = (number & 0x7f) | (number > 0x7f ? 0x80 : 0);
        g_byte_array_append(bytes, &byte, 1);
        number >>= 7;
    } while (number);
}

static bool take_number(struct input *input, int64_t *number)
{
    *number = 0;
    for (int shift = 0; shift < 28 && input->next < input->end; shift += 7) {
        uint8_t byte = *input->next++;
        *number |= (int64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return *number < PSC_MAX_RANKS;
    }
    return false;
}

/* False as soon as the ranges need more than `limit` bytes. */
static bool put_ranges(GByteArray *bytes, const struct psc_rankset *set, guint limit)
{
    struct psc_range range = {.last = -1};

    put_number(bytes, FORM_RANGES);
    for (int from = 0; bytes->len <= limit && psc_rankset_next_range(set, &range);) {
        put_number(bytes, range.first - from);
        put_number(bytes, (range.last - range.first) / range.stride);
        if (range.last > range.first)
            put_number(bytes, range.stride - 1);
        from = range.last + 1;
    }
    return bytes->len <= limit;
}

static void put_bits(GByteArray *bytes, const struct psc_rankset *set, int first, guint size)
{
    for (guint done = 0; done < size; done += sizeof(uint64_t)) {
        uint64_t bits = GUINT64_TO_LE(psc_rankset_bits(set, first + 8 * (int)done));
        g_byte_array_append(bytes, (const uint8_t *)&bits, MIN(sizeof bits, size - done));
    }
}

GBytes *psc_rankset_encode(const struct psc_rankset *set)
{
    int first = psc_rankset_next(set, -1);

    if (first < 0)
        return g_bytes_new(NULL, 0);
    g_autoptr(GByteArray) ranges = g_byte_array_new();
    g_autoptr(GByteArray) bitmap = g_byte_array_new();
    guint size = (psc_rankset_last(set) - first) / 8 + 1;

    put_number(bitmap, FORM_BITMAP);
    put_number(bitmap, first);
    if (put_ranges(ranges, set, bitmap->len + size))
        return g_byte_array_free_to_bytes(g_steal_pointer(&ranges));
    put_bits(bitmap, set, first, size);
    return g_byte_array_free_to_bytes(g_steal_pointer(&bitmap));
}

static bool take_ranges(struct psc_rankset *set, struct input *input)
{
    int64_t from = 0;

    do {
        int64_t skipped = 0;
        int64_t steps = 0;
        int64_t gap = 0;
        if (!take_number(input, &skipped) || !take_number(input, &steps) ||
            (steps && !take_number(input, &gap)))
            return false;
        int64_t first = from + skipped;
        int64_t last = first + steps * (gap + 1);
        if (last >= PSC_MAX_RANKS)
            return false;
        psc_rankset_add_range(set, (struct psc_range){(int)first, (int)last, (int)gap + 1});
        from = last + 1;
    } while (input->next < input->end);
    return true;
}

static bool take_bitmap(struct psc_rankset *set, struct input *input)
{
    int64_t base = 0;

    if (!take_number(input, &base) || input->next == input->end)
        return false;
    for (; input->next < input->end; base += 64) {
        uint64_t bits = 0;
        for (int shift = 0; shift < 64 && input->next < input->end; shift += 8)
            bits |= (uint64_t)*input->next++ << shift;
        if (bits && base + 63 - __builtin_clzll(bits) >= PSC_MAX_RANKS)
            return false;
        psc_rankset_add_bits(set, (int)base, bits);
    }
    return true;
}

bool psc_rankset_add_encoded(struct psc_rankset *set, const uint8_t *bytes, size_t size)
{
    if (!size)
        return true;
    g_autoptr(psc_rankset) decoded = psc_rankset_create();
    struct input input = {bytes + 1, bytes + size};
    bool sound = (bytes[0] == FORM_RANGES && take_ranges(decoded, &input)) ||
                 (bytes[0] == FORM_BITMAP && take_bitmap(decoded, &input));

    if (sound)
        psc_rankset_add_all(set, decoded);
    return sound;
}

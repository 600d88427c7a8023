/* A rank set as text: "0-510,513,600-700:2". */
#include "common/error.h"
#include "common/rankset.h"

static void append_number(GString *text, int number)
{
    if (number >= 10)
        append_number(text, number / 10);
    g_string_append_c(text, (char)('0' + number % 10));
}

char *psc_rankset_format(const struct psc_rankset *set)
{
    GString *text = g_string_new(NULL);

    for (struct psc_range range = {.last = -1}; psc_rankset_next_range(set, &range);) {
        if (text->len)
            g_string_append_c(text, ',');
        append_number(text, range.first);
        if (range.last > range.first)
            append_number(g_string_append_c(text, '-'), range.last);
        if (range.stride > 1)
            append_number(g_string_append_c(text, ':'), range.stride);
    }
    return g_string_free(text, FALSE);
}

static bool skip(const char **cursor, char mark)
{
    while (g_ascii_isspace(**cursor))
        ++*cursor;
    if (**cursor != mark)
        return false;
    *cursor += mark != '\0';
    return true;
}

static bool parse_number(const char **cursor, int *number, GError **error)
{
    const char *start = *cursor;
    char *end = NULL;

    while (g_ascii_isspace(*start))
        start++;
    if (!g_ascii_isdigit(*start))
        return psc_fail(error, "expected a rank at \"%.20s\"", start);
    guint64 value = g_ascii_strtoull(start, &end, 10);
    if (value >= PSC_MAX_RANKS)
        return psc_fail(error, "rank %.*s is above the limit of %d", (int)MIN(end - start, 20),
                        start, PSC_MAX_RANKS - 1);
    *number = (int)value;
    *cursor = end;
    return true;
}

static bool parse_range(const char **cursor, struct psc_range *range, GError **error)
{
    if (!parse_number(cursor, &range->first, error))
        return false;
    range->last = range->first;
    range->stride = 1;
    if (!skip(cursor, '-'))
        return true;
    if (!parse_number(cursor, &range->last, error))
        return false;
    if (skip(cursor, ':') && !parse_number(cursor, &range->stride, error))
        return false;
    if (range->last < range->first)
        return psc_fail(error, "the range %d-%d runs backwards", range->first, range->last);
    if (!range->stride)
        return psc_fail(error, "the range %d-%d has stride 0", range->first, range->last);
    return true;
}

static bool parse_ranges(struct psc_rankset *set, const char *cursor, GError **error)
{
    int listed = 0; /* bounds the work on a text that repeats a wide range */

    do {
        struct psc_range range = {.stride = 1};
        if (!parse_range(&cursor, &range, error))
            return false;
        listed += (range.last - range.first) / range.stride + 1;
        if (listed > PSC_MAX_RANKS)
            return psc_fail(error, "more than %d ranks are listed", PSC_MAX_RANKS);
        psc_rankset_add_range(set, range);
    } while (skip(&cursor, ','));
    return skip(&cursor, '\0') || psc_fail(error, "expected a comma at \"%.20s\"", cursor);
}

struct psc_rankset *psc_rankset_parse(const char *text, GError **error)
{
    g_autoptr(psc_rankset) set = psc_rankset_create();

    if (!skip(&text, '\0') && !parse_ranges(set, text, error))
        return NULL;
    return g_steal_pointer(&set);
}

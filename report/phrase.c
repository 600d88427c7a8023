#include "report/phrase.h"

#include <math.h>
#include <string.h>

enum {
    LONGEST_RANK_LIST = 32,
};

G_GNUC_PRINTF(1, 2) static struct psc_phrase say(const char *format, ...)
{
    struct psc_phrase phrase;
    va_list arguments;

    va_start(arguments, format);
    g_vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
    va_end(arguments);
    return phrase;
}

/* Three digits of an amount that is below 999.5, and all of a larger one. */
static struct psc_phrase with_unit(double amount, const char *unit)
{
    if (!(amount >= 0))
        return say("-");
    if (amount < 999.5)
        return say("%.3g %s", amount, unit);
    return say("%s %s", psc_phrase_number(round(amount)).text, unit);
}

struct psc_phrase psc_phrase_seconds(double seconds)
{
    if (seconds >= 0.9995 || seconds == 0)
        return with_unit(seconds, "s");
    return seconds >= 0.9995e-3 ? with_unit(seconds * 1e3, "ms") : with_unit(seconds * 1e6, "us");
}

struct psc_phrase psc_phrase_percent(double percent)
{
    if (!(percent >= 0))
        return say("-");
    if (percent > 0 && percent < 0.01)
        return say("<0.01%%");
    return percent < 99.5 ? say("%.2g%%", percent) : say("%.6g%%", round(percent));
}

struct psc_phrase psc_phrase_bytes(double bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    size_t unit = 0;

    for (; bytes >= 999.5 && unit + 1 < G_N_ELEMENTS(units); unit++)
        bytes /= 1000;
    return with_unit(bytes, units[unit]);
}

struct psc_phrase psc_phrase_number(double number)
{
    if (!(number >= 0))
        return say("-");
    if (number < 999.5 || number >= 1e15)
        return say("%.3g", number);
    struct psc_phrase digits = say("%.0f", number);
    g_autoptr(GString) grouped = g_string_new(digits.text);
    for (gssize at = (gssize)grouped->len - 3; at > 0; at -= 3)
        g_string_insert_c(grouped, at, ',');
    return say("%s", grouped->str);
}

struct psc_phrase psc_phrase_count(int count, const char *noun)
{
    return say("%s %s%s", psc_phrase_number(count).text, noun, count == 1 ? "" : "s");
}

static struct psc_phrase say_range(struct psc_range range)
{
    if (range.first == range.last)
        return say("%d", range.first);
    if (range.stride == 1)
        return say("%d-%d", range.first, range.last);
    return say("%d,%d,...,%d", range.first, range.first + range.stride, range.last);
}

static struct psc_phrase say_members(const struct psc_rankset *ranks, const char *noun)
{
    g_autoptr(GString) list = g_string_new(NULL);
    int count = psc_rankset_count(ranks);

    if (!count)
        return say("unknown %ss", noun);
    for (struct psc_range range = {.last = -1}; psc_rankset_next_range(ranks, &range);) {
        struct psc_phrase next = say_range(range);
        if (list->len && list->len + strlen(next.text) >= LONGEST_RANK_LIST)
            return say("%ss %s,... (%s in all)", noun, list->str, psc_phrase_number(count).text);
        g_string_append_printf(list, "%s%s", list->len ? "," : "", next.text);
    }
    return say("%s%s %s", noun, count == 1 ? "" : "s", list->str);
}

struct psc_phrase psc_phrase_ranks(const struct psc_rankset *ranks)
{
    return say_members(ranks, "rank");
}

struct psc_phrase psc_phrase_who(const struct psc_run *run, const struct psc_rankset *ranks,
                                 const struct psc_rankset *threads)
{
    bool has_threads = psc_rankset_count(threads) > 0;

    if (psc_run_is_without_mpi(run))
        return has_threads ? say_members(threads, "thread") : say("the program");
    if (!has_threads)
        return psc_phrase_ranks(ranks);
    return say("%s of %s", say_members(threads, "thread").text, psc_phrase_ranks(ranks).text);
}

char *psc_phrase_place(const struct psc_place *place, int longest_name)
{
    if (!place->function || g_utf8_strlen(place->function, -1) <= longest_name)
        return psc_place_describe(place);
    g_autofree char *head = g_utf8_substring(place->function, 0, longest_name - 3);
    g_autofree char *shortened = g_strconcat(head, "...", NULL);
    struct psc_place shown = *place;

    shown.function = shortened;
    return psc_place_describe(&shown);
}

char *psc_phrase_site(const struct psc_place *place, int longest_name)
{
    if (!psc_place_is_known(place))
        return g_strdup(place->call ? place->call : "an unknown place");
    g_autofree char *position = psc_phrase_place(place, longest_name);

    return place->call ? g_strconcat(place->call, " in ", position, NULL)
                       : g_steal_pointer(&position);
}

bool psc_place_is_known(const struct psc_place *place)
{
    return place->function || place->file || place->module;
}

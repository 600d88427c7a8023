#include "frontend/values.h"

#include "common/error.h"
#include "common/rankset.h"
#include "common/suggest.h"

#include <math.h>

#define MAX_COUNT PSC_MAX_RANKS
#define MAX_SECONDS 1e9

static const char *const strategies[] = {"all", "MPI", "OMP", NULL};
static const char *const absent_strategies[] = {
    "memory",
    "stalls",
    "profile",
    "scalability_OMP",
    "scalability_MPI",
    "SCPS_BF",
    "P6BF_Memory",
    "SCA",
    "P6",
    "SCABF",
    "P6BF",
    "Importance",
    "PerfDyn-MPI",
    "PerfDyn-OMP",
    "PerfDyn-Time",
    "EnergyGranularityBF",
    NULL,
};

bool psc_read_count(const char *option, const char *text, int min, int *count, GError **error)
{
    gint64 value;

    if (!text)
        return true;
    if (!g_ascii_string_to_signed(text, 10, min, MAX_COUNT, &value, NULL))
        return psc_fail(error, "%s needs a whole number from %d to %d, not '%s'", option, min,
                        MAX_COUNT, text);
    *count = (int)value;
    return true;
}

/* NAN unless the text is a number, with or without its unit. */
static double read_number(const char *text, const char *unit)
{
    char *rest;
    double value = g_ascii_strtod(text, &rest);

    return rest != text && (!*rest || g_str_equal(rest, unit)) ? value : NAN;
}

bool psc_read_percent(const char *option, const char *text, double *percent, GError **error)
{
    if (!text)
        return true;
    *percent = read_number(text, "%");
    if (*percent >= 0 && *percent <= 100)
        return true;
    return psc_fail(error, "%s needs a percentage from 0 to 100, not '%s'", option, text);
}

bool psc_read_seconds(const char *option, const char *text, double *seconds, GError **error)
{
    if (!text)
        return true;
    *seconds = read_number(text, "s");
    if (*seconds > 0 && *seconds <= MAX_SECONDS)
        return true;
    return psc_fail(error, "%s needs a positive number of seconds, at most %.0f, not '%s'", option,
                    MAX_SECONDS, text);
}

static const char *find_name(const char *text, const char *const *names)
{
    while (*names && g_ascii_strcasecmp(text, *names) != 0)
        names++;
    return *names;
}

bool psc_read_strategy(const char *text, const char **strategy, GError **error)
{
    if (!text)
        return true;
    *strategy = find_name(text, strategies);
    if (*strategy)
        return true;

    g_autofree char *choices = g_strjoinv(", ", (char **)strategies);
    const char *nearest = psc_nearest(text, strategies);
    if (find_name(text, absent_strategies))
        return psc_fail(error, "strategy '%s' is not in this version; use one of %s", text,
                        choices);
    if (nearest)
        return psc_fail(error, "unknown strategy '%s'; did you mean %s?", text, nearest);
    return psc_fail(error, "unknown strategy '%s'; use one of %s", text, choices);
}

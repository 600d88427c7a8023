#include "report/scalar.h"

#include "common/error.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* In the order of their values. */
static const char *const flag_words[] = {"false", "true", NULL};
static const char *const basis_words[] = {"measured", "inferred", NULL};
static const char *const extent_words[] = {"site", "function", "run", NULL};
static const char *const activity_words[] = {"", "computing", "off_cpu", "mpi", "openmp", NULL};

struct psc_scalar psc_real_format(double value)
{
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    struct psc_scalar scalar = {""};

    for (size_t i = 0; isfinite(value) && i < G_N_ELEMENTS(formats); i++) {
        g_ascii_formatd(scalar.text, sizeof scalar.text, formats[i], value);
        if (g_ascii_strtod(scalar.text, NULL) == value)
            break;
    }
    return scalar;
}

static struct psc_scalar format_word(const char *word)
{
    struct psc_scalar scalar = {""};

    g_strlcpy(scalar.text, word, sizeof scalar.text);
    return scalar;
}

static struct psc_scalar format_whole(uint64_t value, bool known)
{
    struct psc_scalar scalar = {""};

    if (known)
        g_snprintf(scalar.text, sizeof scalar.text, "%" PRIu64, value);
    return scalar;
}

static struct psc_scalar format_count(int64_t value)
{
    return format_whole(value, value >= 0);
}

static struct psc_scalar format_position(uint64_t value)
{
    return format_whole(value, value != 0);
}

struct psc_scalar psc_scalar_format(const struct psc_field *field, const void *record)
{
    switch (field->type) {
    case PSC_FIELD_FLAG:
        return format_word(flag_words[PSC_FIELD(bool, field, record)]);
    case PSC_FIELD_BASIS:
        return format_word(basis_words[PSC_FIELD(bool, field, record)]);
    case PSC_FIELD_EXTENT:
        return format_word(extent_words[PSC_FIELD(enum psc_extent, field, record)]);
    case PSC_FIELD_ACTIVITY:
        return format_word(activity_words[PSC_FIELD(enum psc_activity, field, record)]);
    case PSC_FIELD_INT:
        return format_count(PSC_FIELD(int, field, record));
    case PSC_FIELD_COUNT:
        return format_count(PSC_FIELD(int64_t, field, record));
    case PSC_FIELD_LINE:
        return format_position(PSC_FIELD(uint32_t, field, record));
    case PSC_FIELD_OFFSET:
        return format_position(PSC_FIELD(uint64_t, field, record));
    default:
        return psc_real_format(PSC_FIELD(double, field, record));
    }
}

bool psc_record_is_empty(const struct psc_field *fields, const void *record)
{
    for (const struct psc_field *field = fields; field->name; field++)
        if (field->type == PSC_FIELD_TEXT ? PSC_FIELD(const char *, field, record) != NULL
                                          : *psc_scalar_format(field, record).text)
            return false;
    return true;
}

bool psc_real_parse(const char *text, double *value, GError **error)
{
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);

    if (end == text || *end)
        return psc_fail(error, "\"%.40s\" is not a number%s", text,
                        *end == ',' ? "; write a decimal point and no commas" : "");
    if (isinf(number) && strpbrk(text, "0123456789"))
        return psc_fail(error, "%.40s is too large", text);
    *value = isfinite(number) ? number : NAN;
    return true;
}

bool psc_whole_parse(const char *text, uint64_t limit, uint64_t *value, GError **error)
{
    guint64 number = 0;

    if (!g_ascii_string_to_unsigned(text + (*text == '+'), 10, 0, limit, &number, NULL))
        return psc_fail(error, "\"%.40s\" is not a whole number from 0 to %" PRIu64, text, limit);
    *value = number;
    return true;
}

static bool parse_word(const char *text, const char *const *words, uint64_t *value, GError **error)
{
    for (*value = 0; words[*value]; ++*value)
        if (g_ascii_strcasecmp(text, words[*value]) == 0)
            return true;
    g_autofree char *choices = g_strjoinv(", ", (char **)words);
    return psc_fail(error, "\"%.40s\" is not one of: %s", text, choices);
}

bool psc_scalar_parse(const struct psc_field *field, void *record, const char *text, GError **error)
{
    uint64_t value = 0;
    bool parsed = false;

    switch (field->type) {
    case PSC_FIELD_FLAG:
    case PSC_FIELD_BASIS:
        parsed = parse_word(text, field->type == PSC_FIELD_FLAG ? flag_words : basis_words, &value,
                            error);
        PSC_FIELD(bool, field, record) = value;
        return parsed;
    case PSC_FIELD_EXTENT:
        parsed = parse_word(text, extent_words, &value, error);
        PSC_FIELD(enum psc_extent, field, record) = (enum psc_extent)value;
        return parsed;
    case PSC_FIELD_ACTIVITY: /* the unknown one has no word */
        parsed = parse_word(text, activity_words + 1, &value, error);
        PSC_FIELD(enum psc_activity, field, record) = (enum psc_activity)(parsed ? value + 1 : 0);
        return parsed;
    case PSC_FIELD_INT:
        parsed = psc_whole_parse(text, INT_MAX, &value, error);
        PSC_FIELD(int, field, record) = (int)value;
        return parsed;
    case PSC_FIELD_COUNT:
        parsed = psc_whole_parse(text, INT64_MAX, &value, error);
        PSC_FIELD(int64_t, field, record) = (int64_t)value;
        return parsed;
    case PSC_FIELD_LINE:
        parsed = psc_whole_parse(text, UINT32_MAX, &value, error);
        PSC_FIELD(uint32_t, field, record) = (uint32_t)value;
        return parsed;
    case PSC_FIELD_OFFSET:
        return psc_whole_parse(text, UINT64_MAX, &PSC_FIELD(uint64_t, field, record), error);
    default:
        return psc_real_parse(text, &PSC_FIELD(double, field, record), error);
    }
}

/* Streams the structure and leaves the strings to Jansson: as a tree of its values, each list of a
 * million ranks would take 40 MB. */
#include "report/json.h"

#include "report/classes.h"
#include "report/scalar.h"

#include <jansson.h>

struct json {
    FILE *stream;
    int depth;
    bool is_empty; /* the innermost array or object, so far */
};

static void put(struct json *json, const char *text)
{
    (void)fputs(text, json->stream);
}

static void put_string(struct json *json, const char *text)
{
    json_t *string = text ? json_string(text) : NULL;

    /* ASCII, so that no control character reaches a terminal. */
    json_dumpf(string ? string : json_null(), json->stream, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    json_decref(string);
}

static void begin(struct json *json, const char *bracket)
{
    put(json, bracket);
    json->depth++;
    json->is_empty = true;
}

static void break_line(struct json *json)
{
    (void)fprintf(json->stream, "\n%*s", 2 * json->depth, "");
}

/* Starts a member of an object, or with no name an item of an array. */
static void next(struct json *json, const char *name)
{
    put(json, json->is_empty ? "" : ",");
    json->is_empty = false;
    break_line(json);
    if (name) {
        put_string(json, name);
        put(json, ": ");
    }
}

static void end(struct json *json, const char *bracket)
{
    json->depth--;
    if (!json->is_empty)
        break_line(json);
    json->is_empty = false;
    put(json, bracket);
}

static void put_number(struct json *json, struct psc_scalar number)
{
    put(json, *number.text ? number.text : "null");
}

/* With millions of ranks, printf would take most of the time. */
static void put_rank(FILE *stream, int rank)
{
    char digits[sizeof "2147483647"];
    int count = 0;

    do
        digits[count++] = (char)('0' + rank % 10);
    while (rank /= 10);
    while (count)
        putc_unlocked(digits[--count], stream);
}

static void put_ranks(struct json *json, const struct psc_rankset *ranks)
{
    int first = psc_rankset_next(ranks, -1);

    put(json, "[");
    for (int rank = first; rank >= 0; rank = psc_rankset_next(ranks, rank)) {
        if (rank != first)
            putc_unlocked(',', json->stream);
        put_rank(json->stream, rank);
    }
    put(json, "]");
}

static void put_texts(struct json *json, const GPtrArray *texts)
{
    begin(json, "[");
    for (guint i = 0; i < texts->len; i++) {
        next(json, NULL);
        put_string(json, texts->pdata[i]);
    }
    end(json, "]");
}

static void put_figures(struct json *json, GArray *figures)
{
    begin(json, "{");
    for (guint i = 0; i < figures->len; i++) {
        const struct psc_figure *figure = psc_list_item(figures, i);
        next(json, figure->name ? figure->name : "");
        put_number(json, psc_real_format(figure->value));
    }
    end(json, "}");
}

static void put_record(struct json *json, const struct psc_field *fields, const void *record);

static void put_list(struct json *json, const struct psc_field *field, GArray *list)
{
    if (!list->len && field->empty_is_unknown) {
        put(json, "null");
        return;
    }
    begin(json, "[");
    for (guint i = 0; i < list->len; i++) {
        next(json, NULL);
        put_record(json, field->items, psc_list_item(list, i));
    }
    end(json, "]");
}

static void put_struct(struct json *json, const struct psc_field *field, const void *inner)
{
    if (field->empty_is_unknown && psc_record_is_empty(field->items, inner))
        put(json, "null");
    else
        put_record(json, field->items, inner);
}

static void put_word(struct json *json, struct psc_scalar word)
{
    put_string(json, *word.text ? word.text : NULL);
}

static void put_value(struct json *json, const struct psc_field *field, const void *record)
{
    switch (field->type) {
    case PSC_FIELD_BASIS:
    case PSC_FIELD_EXTENT:
    case PSC_FIELD_ACTIVITY:
        put_word(json, psc_scalar_format(field, record));
        break;
    case PSC_FIELD_TEXT:
        put_string(json, PSC_FIELD(const char *, field, record));
        break;
    case PSC_FIELD_RANKS:
        put_ranks(json, PSC_FIELD(struct psc_rankset *, field, record));
        break;
    case PSC_FIELD_TEXTS:
        put_texts(json, PSC_FIELD(GPtrArray *, field, record));
        break;
    case PSC_FIELD_STRUCT:
        put_struct(json, field, &PSC_FIELD(char, field, record));
        break;
    case PSC_FIELD_LIST:
        put_list(json, field, PSC_FIELD(GArray *, field, record));
        break;
    case PSC_FIELD_FIGURES:
        put_figures(json, PSC_FIELD(GArray *, field, record));
        break;
    default:
        put_number(json, psc_scalar_format(field, record));
    }
}

static void put_record(struct json *json, const struct psc_field *fields, const void *record)
{
    begin(json, "{");
    for (const struct psc_field *field = fields; field->name; field++) {
        next(json, field->name);
        put_value(json, field, record);
    }
    end(json, "}");
}

static void put_section(struct json *json, const char *name, const struct psc_field *fields,
                        const GPtrArray *records)
{
    next(json, name);
    begin(json, "[");
    for (guint i = 0; i < records->len; i++) {
        next(json, NULL);
        put_record(json, fields, records->pdata[i]);
    }
    end(json, "]");
}

void psc_report_print_json(const struct psc_report *report, FILE *stream)
{
    struct json json = {.stream = stream};
    g_autoptr(GPtrArray) classes = psc_report_classes(report);

    begin(&json, "{");
    next(&json, "run");
    put_record(&json, psc_run_fields, &report->run);
    put_section(&json, "findings", psc_finding_fields, report->findings);
    next(&json, "efficiency");
    put_record(&json, psc_efficiency_fields, &report->efficiency);
    put_section(&json, "phases", psc_phase_fields, report->phases);
    put_section(&json, "classes", psc_class_fields, classes);
    put_section(&json, "mpi_calls", psc_call_fields, report->mpi_calls);
    put_section(&json, "search", psc_experiment_fields, report->search);
    end(&json, "}\n");
}

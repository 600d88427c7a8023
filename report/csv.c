#include "report/csv.h"

#include "report/page.h"
#include "report/scalar.h"

#include <string.h>

static bool is_formula(const char *cell)
{
    char lead = cell[strspn(cell, " \"")];

    return lead && strchr("=+-@", lead);
}

static void add_text(GString *row, const char *text)
{
    g_autofree char *printable = psc_printable(text ? text : "");
    const char *quote = strpbrk(printable, "\",") ? "\"" : "";

    g_string_append(row, quote);
    for (const char *at = printable; *at; at++) {
        /* An apostrophe makes a spreadsheet show a formula, not run it. In many locales a cell
         * also starts after a semicolon. */
        if ((at == printable || at[-1] == ';') && is_formula(at))
            g_string_append_c(row, '\'');
        if (*at == '"')
            g_string_append_c(row, '"');
        g_string_append_c(row, *at);
    }
    g_string_append(row, quote);
}

static void add_ranks(GString *row, const struct psc_rankset *ranks)
{
    g_autofree char *text = psc_rankset_format(ranks);

    add_text(row, text);
}

static void add_late_ranks(GString *row, const struct psc_finding *finding)
{
    g_autoptr(psc_rankset) late = psc_rankset_create();

    for (guint i = 0; i < finding->causes->len; i++)
        psc_rankset_add_all(late, g_array_index(finding->causes, struct psc_cause, i).ranks);
    add_ranks(row, late);
}

static void add_cell(GString *row, const struct psc_field *field, const void *record)
{
    if (field->type == PSC_FIELD_TEXT)
        add_text(row, PSC_FIELD(const char *, field, record));
    else if (field->type == PSC_FIELD_RANKS)
        add_ranks(row, PSC_FIELD(struct psc_rankset *, field, record));
    else
        g_string_append(row, psc_scalar_format(field, record).text);
}

static void add_own_cells(GString *row, const struct psc_finding *finding, bool appended)
{
    for (const struct psc_field *field = psc_finding_fields; field->name; field++) {
        if (field->items || field->is_appended != appended)
            continue;
        if (finding)
            add_cell(row, field, finding);
        else
            g_string_append(row, field->name);
        g_string_append_c(row, ',');
    }
}

static void add_cause_cells(GString *row, const struct psc_finding *finding)
{
    static const char *const names[] = {"activity", "function", "file", "line", "seconds"};

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_string_append(row, i ? "," : "");
        if (!finding)
            g_string_append_printf(row, "cause_%s", names[i]);
        else if (finding->causes->len)
            add_cell(row, psc_field_find(psc_cause_fields, names[i]), finding->causes->data);
    }
}

/* The header for no finding. Lists are left to JSON, but for the late ranks and the first cause. */
static void print_row(const struct psc_finding *finding, FILE *stream)
{
    g_autoptr(GString) row = g_string_new(NULL);

    add_own_cells(row, finding, false);
    if (finding)
        add_late_ranks(row, finding);
    else
        g_string_append(row, "late_ranks");
    g_string_append_c(row, ',');
    add_own_cells(row, finding, true);
    add_cause_cells(row, finding);
    (void)fprintf(stream, "%s\r\n", row->str);
}

void psc_report_print_csv(const struct psc_report *report, FILE *stream)
{
    print_row(NULL, stream);
    for (guint i = 0; i < report->findings->len; i++)
        print_row(report->findings->pdata[i], stream);
}

#include "agents/symbols/fortran.h"

#include "agents/symbols/files.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_SOURCE_BYTES = 16 << 20,
    CONTINUATION_COLUMN = 5
};

struct statement {
    GString *text; /* lower case, without blanks, comments and quoted text */
    uint32_t first_line;
    uint32_t last_line;
    uint32_t call_line; /* where the word "call" is */
    unsigned procedure; /* the same for the statements of one procedure */
};

struct psc_fortran_sources {
    time_t built;
    GHashTable *files; /* interned path to array of statements */
};

struct reader {
    GArray *statements;
    bool is_fixed_form;
    bool is_continued; /* by an ampersand at the end of the line before */
    char open_quote;
};

struct psc_fortran_sources *psc_fortran_sources_create(time_t built)
{
    struct psc_fortran_sources *sources = g_new(struct psc_fortran_sources, 1);

    sources->built = built;
    sources->files = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    return sources;
}

void psc_fortran_sources_destroy(struct psc_fortran_sources *sources)
{
    g_hash_table_unref(sources->files);
    g_free(sources);
}

static void clear_statement(void *statement)
{
    g_string_free(((struct statement *)statement)->text, TRUE);
}

/* Where the code of a fixed-form continuation line starts, or NULL for any other line. */
static const char *after_continuation_mark(const char *line)
{
    if (line[0] == '\t' && line[1] >= '1' && line[1] <= '9')
        return line + 2;
    if (strspn(line, " ") == CONTINUATION_COLUMN && !strchr("0\t\r\n", line[CONTINUATION_COLUMN]))
        return line + CONTINUATION_COLUMN + 1;
    return NULL;
}

static bool holds_no_code(const struct reader *reader, const char *line)
{
    if (reader->is_fixed_form && strchr("cC*", *line))
        return true;
    return strchr("!#", line[strspn(line, " \t\r\n")]);
}

static void append_code(struct reader *reader, GString *text, const char *code)
{
    for (; *code && (reader->open_quote || *code != '!'); code++) {
        if (g_ascii_isspace(*code))
            continue;
        reader->is_continued = *code == '&' && !reader->is_fixed_form;
        if (reader->open_quote)
            reader->open_quote = *code == reader->open_quote ? '\0' : reader->open_quote;
        else if (*code == '"' || *code == '\'')
            reader->open_quote = *code;
        else if (*code != '&')
            g_string_append_c(text, g_ascii_tolower(*code));
    }
}

static void read_line(struct reader *reader, const char *line, uint32_t number)
{
    const char *rest = reader->is_fixed_form ? after_continuation_mark(line) : NULL;
    GArray *all = reader->statements;

    if (!rest && holds_no_code(reader, line))
        return;
    if (!all->len || (!rest && !reader->is_continued)) {
        struct statement fresh = {.text = g_string_new(NULL), .first_line = number};

        g_array_append_val(all, fresh);
        reader->open_quote = '\0';
    }
    struct statement *statement = &g_array_index(all, struct statement, all->len - 1);
    size_t known = statement->text->len;
    append_code(reader, statement->text, rest ? rest : line);
    statement->last_line = number;
    if (strstr(statement->text->str + known, "call") && !statement->call_line)
        statement->call_line = number;
}

/* A procedure's statements run up to its `end` or `contains`; those in interfaces do not count. */
static void number_procedures(GArray *statements)
{
    g_autoptr(GRegex) opens_interface =
        g_regex_new("^(abstract)?interface\\w*(\\([^()]*\\))?$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) ends =
        g_regex_new("^\\d*(contains|end|end(subroutine|function|program|procedure)\\w*)$",
                    G_REGEX_RAW, 0, NULL);
    unsigned procedure = 0;
    unsigned interfaces = 0;

    for (guint i = 0; i < statements->len; i++) {
        struct statement *statement = &g_array_index(statements, struct statement, i);
        const char *text = statement->text->str;

        statement->procedure = procedure;
        if (g_regex_match(opens_interface, text, 0, NULL))
            interfaces++;
        else if (interfaces)
            interfaces -= g_str_has_prefix(text, "endinterface");
        else
            procedure += g_regex_match(ends, text, 0, NULL);
    }
}

static void read_source(struct reader *reader, const char *path, time_t built)
{
    struct stat status;
    int fd = psc_open_regular(path, &status);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
    g_autofree char *line = NULL;
    size_t capacity = 0;

    if (!file)
        return;
    if (status.st_mtime <= built && status.st_size <= MAX_SOURCE_BYTES)
        for (uint32_t number = 1; getline(&line, &capacity, file) > 0; number++)
            read_line(reader, line, number);
    fclose(file);
    number_procedures(reader->statements);
}

static const GArray *statements_of(struct psc_fortran_sources *sources, const char *path)
{
    static const char *const fixed_form[] = {".f", ".for", ".ftn", ".fpp", ".f77", NULL};
    static const char *const free_form[] = {".f90", ".f95", ".f03", ".f08", NULL};
    GArray *statements = g_hash_table_lookup(sources->files, path);

    if (statements)
        return statements;
    statements = g_array_new(FALSE, FALSE, sizeof(struct statement));
    g_array_set_clear_func(statements, clear_statement);
    g_hash_table_insert(sources->files, (void *)path, statements);

    const char *dot = strrchr(path, '.');
    g_autofree char *extension = g_ascii_strdown(dot ? dot : "", -1);
    struct reader reader = {statements, .is_fixed_form = g_strv_contains(fixed_form, extension)};
    if (reader.is_fixed_form || g_strv_contains(free_form, extension))
        read_source(&reader, path, sources->built);
    return statements;
}

static const struct statement *statement_at(const GArray *statements, uint32_t line)
{
    for (guint i = 0; i < statements->len; i++) {
        const struct statement *statement = &g_array_index(statements, struct statement, i);

        if (statement->first_line <= line && line <= statement->last_line)
            return statement;
    }
    return NULL;
}

/* The line on which the statement makes the call, itself or through a macro; 0 if it does not. */
static uint32_t line_making(const struct statement *statement, const char *call)
{
    const char *text = statement->text->str;

    for (const char *at = text; (at = strstr(at, call)); at++) {
        char next = at[strlen(call)];
        if (at - text >= 4 && strncmp(at - 4, "call", 4) == 0 && next == '(')
            return statement->call_line ? statement->call_line : statement->first_line;
        if (at > text && (at[-1] == '(' || at[-1] == ',') && (next == '(' || next == ','))
            return statement->first_line;
    }
    return 0;
}

uint32_t psc_fortran_line_of_call(struct psc_fortran_sources *sources,
                                  const struct psc_place *place)
{
    const GArray *statements = statements_of(sources, place->file);
    const struct statement *named = statement_at(statements, place->line);

    if (!named)
        return place->line;
    g_autofree char *call = g_ascii_strdown(place->call, -1);
    if (g_str_has_suffix(call, "_c"))
        call[strlen(call) - 2] = '\0'; /* Fortran has one name for both sizes of count */
    if (line_making(named, call))
        return line_making(named, call);

    uint32_t line = place->line;
    unsigned candidates = 0;
    for (guint i = 0; i < statements->len; i++) {
        const struct statement *statement = &g_array_index(statements, struct statement, i);

        if (statement->procedure == named->procedure && line_making(statement, call))
            line = candidates++ ? 0 : line_making(statement, call);
    }
    return line;
}

#include "agents/symbols/fortran.h"

#include <stdbool.h>
#include <stdlib.h>

enum {
    CONTINUATION_COLUMN = 5
};

struct statement {
    GString *text; /* lower case, without blanks, comments and quoted text */
    uint32_t first_line;
    uint32_t last_line;
    uint32_t call_line; /* where the word "call" is */
    unsigned procedure; /* the same for the statements of one procedure */
};

struct reader {
    GArray *statements;
    bool is_fixed_form;
    bool is_continued; /* by an ampersand at the end of the line before */
    char open_quote;
};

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

/* With OpenMP, what follows "!$" and a blank is code. */
static char *without_sentinel(const struct reader *reader, const char *line)
{
    char *copy = g_strdup(line);
    char *start = copy + strspn(copy, " \t");
    bool is_comment = *start == '!' || (reader->is_fixed_form && *copy && strchr("cC*", *copy));

    if (is_comment && g_str_has_prefix(start + 1, "$ "))
        start[0] = start[1] = ' ';
    return copy;
}

static const GArray *statements_of(struct psc_source *source)
{
    if (source->statements)
        return source->statements;
    source->statements = g_array_new(FALSE, FALSE, sizeof(struct statement));
    g_array_set_clear_func(source->statements, clear_statement);

    struct reader reader = {source->statements,
                            .is_fixed_form = source->language == PSC_LANGUAGE_FIXED_FORTRAN};
    for (uint32_t i = 0; source->lines[i]; i++) {
        g_autofree char *line = without_sentinel(&reader, source->lines[i]);

        read_line(&reader, line, i + 1);
    }
    number_procedures(source->statements);
    return source->statements;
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

uint32_t psc_fortran_line_of_call(struct psc_sources *sources, const struct psc_place *place)
{
    if (psc_language_of(place->file) == PSC_LANGUAGE_OTHER)
        return place->line;
    const GArray *statements = statements_of(psc_sources_get(sources, place->file));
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

/* Keeps track of the open loops, by the label at which each ends, or 0 for an `end do`. */
static void follow_loops(GQueue *labels, const char *text)
{
    static GRegex *starts_loop;
    g_autoptr(GMatchInfo) match = NULL;
    char *code = NULL;
    void *label = GSIZE_TO_POINTER(strtoul(text, &code, 10));

    if (!starts_loop)
        starts_loop = g_regex_new("^(?:\\w+:)?do(\\d*),?(\\w+=(?:[^(),]|(\\((?:[^()]|(?3))*\\)))+,|"
                                  "while\\(|concurrent\\(|$)",
                                  G_REGEX_RAW, 0, NULL);
    if (g_regex_match(starts_loop, code, 0, &match)) {
        g_autofree char *end_label = g_match_info_fetch(match, 1);

        g_queue_push_head(labels, GSIZE_TO_POINTER(strtoul(end_label, NULL, 10)));
    } else if (label && g_queue_peek_head(labels) == label) {
        g_queue_remove_all(labels, label);
    } else if (g_str_has_prefix(code, "enddo") && !strchr(code, '=')) {
        g_queue_pop_head(labels);
    }
}

uint32_t psc_fortran_end_of_loop(struct psc_source *source, uint32_t line)
{
    const GArray *statements = statements_of(source);
    g_autoptr(GQueue) labels = g_queue_new();

    for (guint i = 0; i < statements->len; i++) {
        const struct statement *statement = &g_array_index(statements, struct statement, i);
        bool was_in_loop = labels->length;

        if (statement->first_line <= line)
            continue;
        follow_loops(labels, statement->text->str);
        if (!labels->length)
            return was_in_loop ? statement->last_line : line;
    }
    return line;
}

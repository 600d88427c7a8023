#include "agents/symbols/directives.h"

#include "agents/symbols/fortran.h"

enum {
    SENTINEL_LENGTH = sizeof "!$omp" - 1,
    /* In Fortran, these need no `end` directive. */
    ON_A_LOOP = PSC_DIRECTIVE_LOOP | PSC_DIRECTIVE_TASKLOOP,
};

/* The kind of the name with which the text starts, which it then skips; 0 for other text. Fortran
 * needs no blanks between names. */
static unsigned take_name(const char **text)
{
    static const struct {
        const char *name;
        unsigned kind;
    } names[] = {
        {"parallel", PSC_DIRECTIVE_PARALLEL},
        {"for", PSC_DIRECTIVE_LOOP},
        {"do", PSC_DIRECTIVE_LOOP},
        {"loop", PSC_DIRECTIVE_LOOP},
        {"workshare", PSC_DIRECTIVE_WORKSHARE},
        {"sections", PSC_DIRECTIVE_SECTIONS},
        {"single", PSC_DIRECTIVE_SINGLE},
        {"master", PSC_DIRECTIVE_MASTER},
        {"masked", PSC_DIRECTIVE_MASTER},
        {"ordered", PSC_DIRECTIVE_ORDERED},
        {"critical", PSC_DIRECTIVE_CRITICAL},
        {"barrier", PSC_DIRECTIVE_BARRIER},
        {"taskloop", PSC_DIRECTIVE_TASKLOOP},
        {"taskwait", 0},
        {"taskgroup", 0},
        {"taskyield", 0},
        {"task", PSC_DIRECTIVE_TASK},
    };

    *text += strspn(*text, " \t");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_str_has_prefix(*text, names[i].name)) {
            *text += strlen(names[i].name);
            return names[i].kind;
        }
    return 0;
}

/* `text` is what follows "omp". */
static struct psc_directive parse(const char *text, uint32_t first_line, uint32_t last_line)
{
    unsigned kinds = take_name(&text);

    /* What follows any other name is a clause, such as a loop's `ordered`. */
    for (unsigned last = kinds; last & (PSC_DIRECTIVE_PARALLEL | PSC_DIRECTIVE_MASTER);)
        kinds |= last = take_name(&text);
    if (kinds == PSC_DIRECTIVE_ORDERED && strchr(text, '('))
        kinds = 0; /* a dependence between iterations, which has no code */
    return (struct psc_directive){kinds, first_line, last_line, last_line, strstr(text, "nowait")};
}

static uint32_t count_lines(const char *from, const char *to)
{
    uint32_t count = 0;

    for (; from < to; from++)
        count += *from == '\n';
    return count;
}

static gboolean keep_only_newlines(const GMatchInfo *match, GString *result,
                                   void *data G_GNUC_UNUSED)
{
    g_autofree char *text = g_match_info_fetch(match, 0);

    g_string_append_c(result, ' ');
    for (const char *at = text; (at = strchr(at, '\n')); at++)
        g_string_append(result, *text == '/' ? "\\\n" : "\n");
    return FALSE;
}

/* The text without comments and literals. A comment's lines are continued, as they are in a
 * directive. NULL if the text is too much for the matcher. */
static char *c_code_of(const struct psc_source *source)
{
    g_autoptr(GRegex) noise =
        g_regex_new("//.*|/\\*(?s:.*?)\\*/|\"(?:[^\"\\\\\\n]++|\\\\(?s:.))*+\""
                    "|'(?:[^'\\\\\\n]|\\\\.\\w*)'",
                    G_REGEX_RAW, 0, NULL);
    g_autofree char *text = g_strjoinv("\n", source->lines);

    return g_regex_replace_eval(noise, text, -1, 0, 0, keep_only_newlines, NULL, NULL);
}

static const char *end_of_c_directive(const char *start)
{
    const char *end = strchrnul(start, '\n');

    while (*end && (end[-1] == '\\' || (end[-1] == '\r' && end[-2] == '\\')))
        end = strchrnul(end + 1, '\n');
    return end;
}

static bool is_followed_by_else(const char *text)
{
    text += strspn(text, " \t\r\n\\");
    return g_str_has_prefix(text, "else") && !g_ascii_isalnum(text[4]) && text[4] != '_';
}

static const char *end_of_c_statement(const char *text)
{
    int depth = 0;

    for (; *text; text++) {
        depth += (*text == '(' || *text == '{') - (*text == ')' || *text == '}');
        if (depth < 0 || (!depth && strchr(";}", *text) && !is_followed_by_else(text + 1)))
            break;
    }
    return text;
}

static void read_c(const struct psc_source *source)
{
    g_autoptr(GRegex) pragma = g_regex_new("^[ \\t]*#[ \\t]*pragma[ \\t]+omp[ \\t]",
                                           G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *code = c_code_of(source);
    g_autoptr(GMatchInfo) match = NULL;
    uint32_t line = 1;
    int counted = 0;
    int start = 0;

    if (!code)
        return;
    for (g_regex_match(pragma, code, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL), counted = start) {
        g_match_info_fetch_pos(match, 0, NULL, &start);
        line += count_lines(code + counted, code + start);
        const char *end = end_of_c_directive(code + start);
        g_autofree char *text = g_strndup(code + start, end - code - start);
        struct psc_directive directive =
            parse(g_strdelimit(text, "\\\r\n", ' '), line, line + count_lines(code + start, end));

        if (directive.kinds & ~PSC_DIRECTIVE_BARRIER)
            directive.end_line += count_lines(end, end_of_c_statement(end));
        if (directive.kinds)
            g_array_append_val(source->directives, directive);
    }
}

/* What follows the sentinel, or NULL if the line is no part of a directive. Accepts NULL. */
static const char *after_sentinel(const struct psc_source *source, const char *line)
{
    if (!line)
        return NULL;
    bool is_fixed = source->language == PSC_LANGUAGE_FIXED_FORTRAN;
    line += strspn(line, " \t");
    if (!*line || !strchr(is_fixed ? "!cC*" : "!", *line) ||
        g_ascii_strncasecmp(line + 1, "$omp", SENTINEL_LENGTH - 1))
        return NULL;
    return line + SENTINEL_LENGTH;
}

/* Joins the directive that starts at lines[*index], without blanks, and moves to its last line. */
static char *join_fortran_directive(const struct psc_source *source, const char *part,
                                    uint32_t *index)
{
    GString *text = g_string_new(NULL);

    for (bool is_fixed = source->language == PSC_LANGUAGE_FIXED_FORTRAN;; ++*index) {
        char last = '\0';

        for (part += is_fixed && *part; *part && *part != '!'; part++)
            if (!g_ascii_isspace(*part) && (last = *part) != '&')
                g_string_append_c(text, g_ascii_tolower(last));
        part = after_sentinel(source, source->lines[*index + 1]);
        if (!part || (is_fixed ? !!strchr(" \t0", *part) : last != '&'))
            return g_string_free(text, FALSE);
    }
}

static void close_fortran_directive(GArray *directives, const struct psc_directive *end)
{
    for (guint i = directives->len; i--;) {
        struct psc_directive *open = &g_array_index(directives, struct psc_directive, i);
        bool is_open = open->end_line == open->last_line;

        if (open->kinds == end->kinds && open->end_line < end->first_line &&
            (is_open || open->kinds & ON_A_LOOP)) {
            open->end_line = end->last_line;
            open->is_nowait |= end->is_nowait;
            return;
        }
    }
}

static void read_fortran(struct psc_source *source)
{
    for (uint32_t index = 0; source->lines[index]; index++) {
        const char *start = after_sentinel(source, source->lines[index]);

        if (!start)
            continue;
        uint32_t first_line = index + 1;
        g_autofree char *text = join_fortran_directive(source, start, &index);
        size_t end = g_str_has_prefix(text, "end") ? strlen("end") : 0;
        struct psc_directive directive = parse(text + end, first_line, index + 1);

        if (end) {
            close_fortran_directive(source->directives, &directive);
        } else if (directive.kinds) {
            if (directive.kinds & ON_A_LOOP)
                directive.end_line = psc_fortran_end_of_loop(source, directive.last_line);
            g_array_append_val(source->directives, directive);
        }
    }
}

static const GArray *directives_of(struct psc_source *source)
{
    if (source->directives)
        return source->directives;
    source->directives = g_array_new(FALSE, FALSE, sizeof(struct psc_directive));
    if (source->language == PSC_LANGUAGE_OTHER)
        read_c(source);
    else
        read_fortran(source);
    return source->directives;
}

const struct psc_directive *psc_directive_around(struct psc_source *source, uint32_t line,
                                                 unsigned kinds)
{
    const GArray *directives = directives_of(source);

    for (guint i = directives->len; i--;) {
        const struct psc_directive *directive = &g_array_index(directives, struct psc_directive, i);

        if (line < directive->first_line || line > directive->end_line)
            continue;
        if (directive->kinds & kinds)
            return directive;
        if (directive->kinds & PSC_DIRECTIVE_PARALLEL)
            break;
    }
    return NULL;
}

/* psc_report: shows a report as text, JSON or CSV. */
#include "common/error.h"
#include "common/suggest.h"
#include "report/csv.h"
#include "report/json.h"
#include "report/output.h"
#include "report/page.h"
#include "report/text.h"
#include "report/xml.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    EXIT_ERROR = 2,
};

static const struct format {
    const char *name;
    psc_printer *print;
} formats[] = {
    {"text", psc_report_print_text},
    {"json", psc_report_print_json},
    {"csv", psc_report_print_csv},
};

static const char usage[] =
    "Usage: psc_report REPORT.psc [--format=FORMAT] [--output=PATH]\n"
    "\n"
    "Shows a report of psc_frontend, or of Periscope 1.5 or 2.x.\n"
    "\n"
    "  --format=text   the findings and the top MPI calls, for people (default)\n"
    "  --format=json   everything in the report, for scripts\n"
    "  --format=csv    one row per finding, for spreadsheets\n"
    "  --output=PATH   write to this file instead of standard output\n"
    "  --help          show this help\n"
    "  --version       show the version\n"
    "\n"
    "Examples:\n"
    "  psc_report properties_all_4711.psc\n"
    "  psc_report run.psc --format=json | jq '.findings[0] | {key, file, line}'\n"
    "  psc_report run.psc --format=csv --output=findings.csv\n"
    "\n"
    "The exit status is 0, or 2 after an error.\n";

struct options {
    char *format, *output;
    const char *path;
    gboolean help, version;
};

static bool refuse_word(const char *kind, const char *word, const char *const *choices,
                        GError **error)
{
    const char *nearest = psc_nearest(word, choices);
    g_autofree char *all = g_strjoinv(", ", (char **)choices);

    if (nearest)
        return psc_fail(error, "unknown %s '%s'; did you mean '%s'?", kind, word, nearest);
    return psc_fail(error, "unknown %s '%s'; choose from %s", kind, word, all);
}

static bool refuse_option(const char *argument, const GOptionEntry *entries, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *word = g_strndup(argument, strcspn(argument, "="));

    for (const GOptionEntry *entry = entries; entry->long_name; entry++)
        g_ptr_array_add(names, g_strconcat("--", entry->long_name, NULL));
    g_ptr_array_add(names, NULL);
    return refuse_word("option", word, (const char *const *)names->pdata, error);
}

/* GLib leaves the operands, the options that it does not know, and a "--" that matters. */
static bool take_operands(struct options *options, char **arguments, const GOptionEntry *entries,
                          GError **error)
{
    bool options_ended = false;

    for (; *arguments; arguments++) {
        const char *argument = *arguments;
        if (!options_ended && strcmp(argument, "--") == 0)
            options_ended = true;
        else if (!options_ended && argument[0] == '-' && argument[1])
            return refuse_option(argument, entries, error);
        else if (options->path)
            return psc_fail(error, "one report at a time, not both '%s' and '%s'", options->path,
                            argument);
        else
            options->path = strcmp(argument, "-") == 0 ? "/dev/stdin" : argument;
    }
    return true;
}

static bool parse_options(struct options *options, int argc, char **argv, GError **error)
{
    /* As file names, the values are taken byte for byte in any locale. */
    const GOptionEntry entries[] = {
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &options->format, NULL, NULL},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options->output, NULL, NULL},
        {"help", 'h', 0, G_OPTION_ARG_NONE, &options->help, NULL, NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, &options->version, NULL, NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);

    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_set_ignore_unknown_options(context, TRUE);
    g_option_context_add_main_entries(context, entries, NULL);
    return g_option_context_parse(context, &argc, &argv, error) &&
           take_operands(options, argv + 1, entries, error);
}

static psc_printer *find_printer(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(formats) + 1] = {NULL};

    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_ascii_strcasecmp(name, formats[i].name) == 0)
            return formats[i].print;
        names[i] = formats[i].name;
    }
    refuse_word("format", name, names, error);
    return NULL;
}

static bool is_same_file(const char *left, const char *right)
{
    struct stat a;
    struct stat b;

    return stat(left, &a) == 0 && stat(right, &b) == 0 && S_ISREG(a.st_mode) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* A table of findings has no place for this, and an empty one would read as "nothing found". */
static void warn_of_gaps(const struct psc_report *report)
{
    if (!psc_report_is_measured(report))
        (void)fputs("psc_report: not measured: the report has no data of any MPI rank\n", stderr);
    else if (!report->run.complete)
        (void)fputs("psc_report: the report is partial, so findings may be missing\n", stderr);
}

static bool show_report(const struct options *options, GError **error)
{
    psc_printer *print = find_printer(options->format ? options->format : "text", error);
    bool to_file = options->output && strcmp(options->output, "-") != 0;

    if (!print)
        return false;
    if (!options->path)
        return psc_fail(error, "no report given; try 'psc_report --help'");
    if (to_file && !*options->output)
        return psc_fail(error, "--output needs a path");
    if (to_file && is_same_file(options->path, options->output))
        return psc_fail(error, "--output=%s would overwrite the report", options->output);
    g_autoptr(psc_report) report = psc_report_load(options->path, error);
    if (!report)
        return false;
    if (print == psc_report_print_csv)
        warn_of_gaps(report);
    if (to_file)
        return psc_report_write(report, print, options->output, error);
    print(report, stdout);
    return true;
}

static bool run(const struct options *options, GError **error)
{
    if (options->help)
        (void)fputs(usage, stdout);
    else if (options->version)
        (void)puts("psc_report " PACKAGE_VERSION);
    else if (!show_report(options, error))
        return false;
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           psc_fail(error, "cannot write to standard output: %s", g_strerror(errno));
}

int main(int argc, char **argv)
{
    struct options options = {0};
    g_autoptr(GError) error = NULL;

    (void)signal(SIGXFSZ, SIG_IGN); /* a file size limit is a write error like any other */
    bool succeeded = parse_options(&options, argc, argv, &error) && run(&options, &error);
    g_free(options.format);
    g_free(options.output);
    if (succeeded)
        return EXIT_SUCCESS;
    g_autofree char *message = psc_printable(error->message);
    (void)fprintf(stderr, "psc_report: %s\n", message);
    return EXIT_ERROR;
}

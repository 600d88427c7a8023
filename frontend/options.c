#include "frontend/options.h"

#include "common/error.h"
#include "common/suggest.h"
#include "frontend/unsupported.h"
#include "frontend/values.h"

#include <string.h>

#define DEFAULT_THRESHOLD 5
#define DEFAULT_MAX_FAN 16
#define DEFAULT_HANG_SECONDS 60

enum flag {
    STRATEGY,
    PROPFILE,
    THRESHOLD,
    PEDANTIC,
    PHASE,
    DELAY,
    ITERATIONS,
    NRPROPS,
    NPROPS,
    TIME_LIMIT,
    HANG_TIME,
    EXPLAIN,
    APPRUN,
    MPINUMPROCS,
    OMPNUMTHREADS,
    MAXCLUSTER,
    MAXFAN,
    DONTCLUSTER,
    MULTI_HOST,
    FORCE_LOCALHOST,
    SHOW_VERSION,
    HELP,
    FLAG_COUNT,
};

static const struct {
    const char *option;
    const char *value; /* its name in the help; NULL if the option takes none */
    const char *help;  /* NULL hides the option */
} flags[FLAG_COUNT] = {
    [STRATEGY] = {"--strategy", "S", "What to search for: all (default), MPI or OMP"},
    [PROPFILE] = {"--propfile", "FILE", "The report (properties_STRATEGY_PID.psc)"},
    [THRESHOLD] = {"--threshold", "PERCENT", "Report what costs more of the run than this (5)"},
    [PEDANTIC] = {"--pedantic", NULL, "The same as --threshold=0"},
    [PHASE] = {"--phase", "NAME", "Search only this phase, such as \"main loop\""},
    [DELAY] = {"--delay", "N", "Skip the first executions of the phase (0)"},
    [ITERATIONS] = {"--iterations", "N", "Executions of the phase in one step of the search"},
    [NRPROPS] = {"--nrprops", "N", "Findings in the summary (as many as fit a screen)"},
    [NPROPS] = {"--nprops", "N", NULL},
    [TIME_LIMIT] = {"--time-limit", "SECONDS", "End the run after this time, and report"},
    [HANG_TIME] = {"--hang-time", "SECONDS", "Report a hang after this long a standstill (60)"},
    [EXPLAIN] = {"--explain", NULL, "Print each step of the search"},
    [APPRUN] = {"--apprun", "COMMAND", "Run this program under the launcher of its MPI"},
    [MPINUMPROCS] = {"--mpinumprocs", "N", "Ranks for --apprun (1, or the Slurm job's tasks)"},
    [OMPNUMTHREADS] = {"--ompnumthreads", "N", "Set OMP_NUM_THREADS"},
    [MAXCLUSTER] = {"--maxcluster", "N", "Ranks per leaf agent (all of a host's)"},
    [MAXFAN] = {"--maxfan", "N", "Children per high-level agent (16)"},
    [DONTCLUSTER] = {"--dontcluster", NULL, "Do not merge the findings of different ranks"},
    [MULTI_HOST] = {"--multi-host", NULL, "Expect ranks on other hosts (if a host list is seen)"},
    [FORCE_LOCALHOST] = {"--force-localhost", NULL, "Open no network port"},
    [SHOW_VERSION] = {"--version", NULL, "Show the version"},
    [HELP] = {"--help", NULL, "Show this help"},
};

static const char introduction[] =
    "Usage: psc_frontend [OPTIONS] -- LAUNCH LINE\n"
    "       psc_frontend [OPTIONS] --apprun=COMMAND --mpinumprocs=N\n"
    "\n"
    "Runs an unmodified MPI program, and names the bottlenecks worth changing.\n"
    "\n"
    "Options, with their defaults in brackets:\n";

static const char examples[] =
    "\n"
    "Examples:\n"
    "  psc_frontend -- mpirun -n 4 ./solver in.dat\n"
    "  psc_frontend --time-limit=600 --propfile=first.psc -- ./job.sh\n"
    "  psc_frontend --apprun=\"./solver in.dat\" --mpinumprocs=4 --strategy=MPI\n"
    "\n"
    "The exit status is the launch line's own; 124 after --time-limit, 125 if\n"
    "psc_frontend fails, 126 or 127 if the program cannot be run or found.\n"
    "psc_report shows a saved report. More in `man psc_frontend`.\n";

/* What was typed for each flag: NULL if it is absent, and "" if it takes no value. */
struct typed {
    char *values[FLAG_COUNT];
};
typedef struct typed typed_values;

static void clear_typed(struct typed *typed)
{
    for (enum flag flag = 0; flag < FLAG_COUNT; flag++)
        g_free(typed->values[flag]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(typed_values, clear_typed)

static char *format_help(void)
{
    GString *help = g_string_new(introduction);

    for (enum flag flag = 0; flag < FLAG_COUNT; flag++) {
        g_autofree char *form = g_strjoin("=", flags[flag].option, flags[flag].value, NULL);

        if (flags[flag].help)
            g_string_append_printf(help, "  %-22s %s\n", form, flags[flag].help);
    }
    return g_string_free(g_string_append(help, examples), FALSE);
}

static gboolean on_option(const char *option, const char *value, void *data, GError **error)
{
    struct typed *typed = data;
    enum flag flag = 0;

    /* The search ends at the last flag, which also comes as -h. */
    while (flag != HELP && !g_str_equal(option, flags[flag].option))
        flag++;
    if (value && (!*value || g_str_equal(value, "--")))
        return psc_fail(error, "%s needs a value", option);
    g_free(typed->values[flag]);
    typed->values[flag] = g_strdup(value ? value : "");
    return TRUE;
}

static GOptionGroup *create_group(struct typed *typed)
{
    GOptionGroup *group = g_option_group_new("main", "", "", typed, NULL);
    GOptionEntry entries[FLAG_COUNT + 1] = {0};

    for (enum flag flag = 0; flag < FLAG_COUNT; flag++)
        entries[flag] = (GOptionEntry){
            .long_name = flags[flag].option + strlen("--"),
            /* Values are bytes, in whatever encoding the user's files are named. */
            .flags = flags[flag].value ? G_OPTION_FLAG_FILENAME : G_OPTION_FLAG_NO_ARG,
            .arg = G_OPTION_ARG_CALLBACK,
            .arg_data = (void *)on_option,
        };
    entries[HELP].short_name = 'h';
    g_option_group_add_entries(group, entries);
    return group;
}

static bool refuse_unknown(const char *word, GError **error)
{
    g_autofree char *option = g_strndup(word, strcspn(word, "="));
    const char *names[FLAG_COUNT + 1] = {NULL};

    for (enum flag flag = 0; flag < FLAG_COUNT; flag++)
        names[flag] = flags[flag].option + strlen("--");
    const char *nearest = psc_nearest(option + strspn(option, "-"), names);
    if (nearest)
        return psc_fail(error, "unknown option '%s'; did you mean --%s?", option, nearest);
    return psc_fail(error, "unknown option '%s'; --help lists the options", option);
}

/* GLib would take --explain=no for --explain. */
static bool check_bare_flags(char *const *words, guint count, GError **error)
{
    for (enum flag flag = 0; flag < FLAG_COUNT; flag++) {
        g_autofree char *with_value = g_strconcat(flags[flag].option, "=", NULL);

        for (guint i = 0; i < count && !flags[flag].value; i++)
            if (g_str_has_prefix(words[i], with_value))
                return psc_fail(error, "%s takes no value", flags[flag].option);
    }
    return true;
}

/* Fills typed, and the line and notes of options. */
static bool split_arguments(char *const *arguments, struct typed *typed,
                            struct psc_options *options, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_auto(GStrv) rest = g_strdupv((char **)arguments);

    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_set_strict_posix(context, TRUE);
    g_option_context_set_ignore_unknown_options(context, TRUE);
    g_option_context_set_main_group(context, create_group(typed));
    g_option_context_add_group(context, psc_unsupported_options(options->notes));
    if (!g_option_context_parse_strv(context, &rest, error))
        return false;

    char **line = rest + 1;
    if (g_strcmp0(*line, "--") == 0)
        line++;
    else if (*line && **line == '-')
        return refuse_unknown(*line, error);
    if (*line)
        options->line = g_strdupv(line);
    return check_bare_flags(arguments, g_strv_length((char **)arguments) - g_strv_length(line),
                            error);
}

static bool check_combination(char *const *values, bool has_line, GError **error)
{
    if (!has_line && !values[APPRUN])
        return psc_fail(error, "no program to run; try: psc_frontend -- mpirun -n 4 ./solver");
    if (has_line && values[APPRUN])
        return psc_fail(error, "give --apprun or a launch line, not both; "
                               "quote the whole value: --apprun=\"./solver in.dat\"");
    if (has_line && values[MPINUMPROCS])
        return psc_fail(error, "--mpinumprocs goes with --apprun; a launch line has its own count");
    if (values[PEDANTIC] && values[THRESHOLD])
        return psc_fail(error, "give --pedantic or --threshold, not both");
    if (values[MULTI_HOST] && values[FORCE_LOCALHOST])
        return psc_fail(error, "give --multi-host or --force-localhost, not both");
    return true;
}

static bool read_counts(char *const *values, struct psc_options *options, GError **error)
{
    const struct {
        enum flag flag;
        int min;
        int *count;
    } counts[] = {
        {MPINUMPROCS, 1, &options->ranks},           {OMPNUMTHREADS, 1, &options->threads},
        {NPROPS, 1, &options->max_findings},         {NRPROPS, 1, &options->max_findings},
        {MAXCLUSTER, 1, &options->root.max_cluster}, {MAXFAN, 2, &options->root.max_fan},
        {DELAY, 0, &options->root.wishes.delay},     {ITERATIONS, 1, &options->root.iterations},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        if (!psc_read_count(flags[counts[i].flag].option, values[counts[i].flag], counts[i].min,
                            counts[i].count, error))
            return false;
    return true;
}

static bool read_times(char *const *values, struct psc_options *options, GError **error)
{
    double *hang_seconds = &options->root.hang_seconds;

    if (!psc_read_seconds(flags[TIME_LIMIT].option, values[TIME_LIMIT], &options->time_limit,
                          error))
        return false;
    *hang_seconds = DEFAULT_HANG_SECONDS;
    if (options->time_limit > 0)
        *hang_seconds = MIN(*hang_seconds, options->time_limit / 2);
    return psc_read_seconds(flags[HANG_TIME].option, values[HANG_TIME], hang_seconds, error);
}

static bool read_values(char *const *values, struct psc_options *options, GError **error)
{
    options->apprun = g_strdup(values[APPRUN]);
    options->propfile = g_strdup(values[PROPFILE]);
    options->strategy = "all";
    options->force_localhost = values[FORCE_LOCALHOST] != NULL;
    options->root = (struct psc_root_settings){
        .threshold = values[PEDANTIC] ? 0 : DEFAULT_THRESHOLD,
        .max_fan = DEFAULT_MAX_FAN,
        .cluster = !values[DONTCLUSTER],
        .other_hosts = values[MULTI_HOST] != NULL,
        .explain = values[EXPLAIN] != NULL,
    };
    if (!psc_read_strategy(values[STRATEGY], &options->strategy, error))
        return false;
    if (values[PHASE] && !*g_strstrip(values[PHASE]))
        return psc_fail(error, "--phase needs the name of a phase, or FILE:LINE");
    options->root.phase = psc_intern(values[PHASE]);
    options->root.searches_mpi = !g_str_equal(options->strategy, "OMP");
    options->root.wishes.openmp = !g_str_equal(options->strategy, "MPI");
    return read_counts(values, options, error) &&
           psc_read_percent(flags[THRESHOLD].option, values[THRESHOLD], &options->root.threshold,
                            error) &&
           read_times(values, options, error);
}

struct psc_options *psc_options_parse(char *const *arguments, GError **error)
{
    g_autoptr(psc_options) options = g_new0(struct psc_options, 1);
    g_auto(typed_values) typed = {0};

    options->notes = g_ptr_array_new_with_free_func(g_free);
    if (!split_arguments(arguments, &typed, options, error))
        return NULL;
    if (typed.values[HELP])
        options->answer = format_help();
    else if (typed.values[SHOW_VERSION])
        options->answer = g_strdup("psc_frontend " PACKAGE_VERSION "\n");
    else if (!read_values(typed.values, options, error) ||
             !check_combination(typed.values, options->line != NULL, error))
        return NULL;
    return g_steal_pointer(&options);
}

void psc_options_destroy(struct psc_options *options)
{
    g_free(options->answer);
    g_strfreev(options->line);
    g_free(options->apprun);
    g_free(options->propfile);
    g_ptr_array_unref(options->notes);
    g_free(options);
}

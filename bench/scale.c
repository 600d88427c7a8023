/* The scale benchmark: simulated ranks under real agents, from the first call to a saved report. */
#include "agents/events.h"
#include "bench/scale_meter.h"
#include "bench/scale_model.h"
#include "bench/scale_verify.h"
#include "common/error.h"
#include "frontend/root.h"
#include "report/phrase.h"
#include "report/xml.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>

enum {
    MAX_SIZES = 8,
    MAX_LEAVES = 16384,
};
static const int64_t longest_search = 90 * PSC_SECOND;
static const double allowed_growth = 2;

struct size {
    int ranks, leaves;
    double allowed_seconds;
};

static const struct size standard_sizes[] = {{65536, 256, 5}, {1048576, 1024, 60}};

struct trial {
    struct size size;
    double seconds, closing_seconds, report_bytes;
    int relays, levels;
    struct psc_usage usage;
};

struct bench {
    struct psc_root_settings settings;
    char *leaves_path;
    char *folder; /* for the reports */
};

/* Runs the loop until the last leaf has closed the pipe. */
static void await_search(struct event_base *base, int pipe)
{
    struct event *closed = event_new(base, pipe, EV_READ, psc_do_nothing, NULL);

    psc_timer_set(closed, longest_search);
    while (event_pending(closed, EV_READ, NULL))
        event_base_loop(base, EVLOOP_ONCE);
    psc_event_close(closed);
}

static bool start_leaves(const struct bench *bench, const struct psc_root *root, struct size size,
                         GPid *pid, int *pipe, GError **error)
{
    g_auto(GStrv) environment = psc_root_environment(root, g_get_environ());
    g_autofree char *ranks = g_strdup_printf("%d", size.ranks);
    g_autofree char *leaves = g_strdup_printf("%d", size.leaves);

    return g_spawn_async_with_pipes(NULL, (char *[]){bench->leaves_path, ranks, leaves, NULL},
                                    environment, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, pid, NULL,
                                    pipe, NULL, error);
}

static bool finish(const struct bench *bench, struct psc_root *root, const char *path,
                   struct trial *trial, GError **error)
{
    g_autoptr(psc_report) report = psc_report_create();
    int64_t began = psc_now_ns();
    GStatBuf file;

    psc_root_finish(root);
    psc_root_fill_report(root, report);
    report->run.threshold = bench->settings.threshold;
    psc_report_note(report, "The ranks were simulated.");
    if (!psc_report_save(report, path, error))
        return false;
    trial->closing_seconds = (double)(psc_now_ns() - began) / PSC_SECOND;
    trial->report_bytes = g_stat(path, &file) == 0 ? (double)file.st_size : NAN;
    trial->relays = report->run.high_level_agents;
    trial->levels = report->run.tree_levels;
    trial->usage = psc_usage_now();
    return true;
}

static bool measure(const struct bench *bench, struct trial *trial, GError **error)
{
    g_autofree char *path = g_strdup_printf("%s/scale-%d.psc", bench->folder, trial->size.ranks);
    int64_t began = psc_now_ns();
    struct event_base *base = event_base_new();
    struct psc_root *root = psc_root_create(base, &bench->settings, error);
    GPid leaves = 0;
    int pipe = -1;
    int status = 0;

    bool sound = root && start_leaves(bench, root, trial->size, &leaves, &pipe, error);
    if (sound) {
        await_search(base, pipe);
        sound = finish(bench, root, path, trial, error);
    }
    trial->seconds = (double)(psc_now_ns() - began) / PSC_SECOND;
    psc_root_destroy(root);
    event_base_free(base);
    if (leaves)
        waitpid(leaves, &status, 0);
    return sound && psc_scale_verify(path, trial->size.ranks, error) &&
           (status == 0 || psc_fail(error, "a leaf did not have its last word"));
}

/* In a process of its own, since peak memory and bytes are counted by process. */
static bool measure_apart(const struct bench *bench, struct trial *shared, GError **error)
{
    int status = 0;
    pid_t pid = fork();

    if (pid == 0) {
        if (!measure(bench, shared, error))
            fprintf(stderr, "scale: %s\n", (*error)->message);
        _exit(*error != NULL);
    }
    if (pid < 0 || waitpid(pid, &status, 0) < 0)
        return psc_fail(error, "cannot start the root: %s", g_strerror(errno));
    return status == 0 || psc_fail(error, "the run of %d ranks failed", shared->size.ranks);
}

static double other_bytes(const struct trial *trial)
{
    return trial->usage.received - trial->usage.rank_sets - trial->usage.introductions;
}

static void print_bytes(const char *label, double bytes)
{
    printf("  %-32s %s\n", label, psc_phrase_bytes(bytes > 0 ? bytes : NAN).text);
}

static void print_trial(const struct trial *trial)
{
    const struct psc_usage *usage = &trial->usage;

    printf("%s simulated ranks, %s leaves, %s, %d levels: the outliers are named\n",
           psc_phrase_number(trial->size.ranks).text, psc_phrase_number(trial->size.leaves).text,
           psc_phrase_count(trial->relays, "relay").text, trial->levels);
    printf("  %-32s %.2f s\n", "start to saved report", trial->seconds);
    printf("  %-32s %.2f s\n", "  of that, after the ranks' end", trial->closing_seconds);
    print_bytes("peak memory of the root", usage->root_memory);
    print_bytes("peak memory of a relay", usage->relay_memory);
    print_bytes("bytes into the root", usage->received);
    print_bytes("  rank sets", usage->rank_sets);
    print_bytes("  first calls and claims", usage->introductions);
    print_bytes("  the rest", other_bytes(trial));
    printf("  %-32s %.0f\n", "summaries into the root", usage->summaries);
    print_bytes("  the largest", usage->largest_summary);
    print_bytes("  the largest without rank sets", usage->largest_summary_rest);
    print_bytes("report", trial->report_bytes);
    fflush(stdout);
}

static bool meets_goals(const struct trial *trials, int count, GError **error)
{
    const struct trial *last = &trials[count - 1];
    double growth = other_bytes(last) / other_bytes(trials);

    if (count > 1)
        printf("from the first size to the last, the rest grows %.2fx, and %.2fx per summary\n",
               growth, last->usage.largest_summary_rest / trials->usage.largest_summary_rest);
    for (int i = 0; i < count; i++)
        if (trials[i].seconds > trials[i].size.allowed_seconds)
            return psc_fail(error, "%d ranks took more than %g s", trials[i].size.ranks,
                            trials[i].size.allowed_seconds);
    return isinf(last->size.allowed_seconds) || growth < allowed_growth ||
           psc_fail(error, "the rest must grow less than %gx", allowed_growth);
}

static bool parse_size(const char *text, struct size *size, GError **error)
{
    g_auto(GStrv) numbers = g_strsplit(text, "/", 2);
    guint64 ranks = 0;
    guint64 leaves = 0;

    if (g_strv_length(numbers) != 2 ||
        !g_ascii_string_to_unsigned(numbers[0], 10, PSC_MODEL_FEWEST_RANKS, PSC_MAX_RANKS, &ranks,
                                    NULL) ||
        !g_ascii_string_to_unsigned(numbers[1], 10, 1, MIN(ranks, MAX_LEAVES), &leaves, NULL))
        return psc_fail(error,
                        "\"%s\" is not RANKS/LEAVES, with %d to %d ranks and at most %d leaves, "
                        "each with a rank",
                        text, PSC_MODEL_FEWEST_RANKS, PSC_MAX_RANKS, MAX_LEAVES);
    *size = (struct size){(int)ranks, (int)leaves, INFINITY};
    return true;
}

static bool run(const struct bench *bench, char **sizes, GError **error)
{
    int count = (int)(*sizes ? g_strv_length(sizes) : G_N_ELEMENTS(standard_sizes));
    struct trial *trials = mmap(NULL, MAX_SIZES * sizeof *trials, PROT_READ | PROT_WRITE,
                                MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    if (trials == MAP_FAILED)
        return psc_fail(error, "cannot map memory: %s", g_strerror(errno));
    if (count > MAX_SIZES)
        return psc_fail(error, "give at most %d sizes", MAX_SIZES);
    for (int i = 0; i < count; i++) {
        if (!*sizes)
            trials[i].size = standard_sizes[i];
        else if (!parse_size(sizes[i], &trials[i].size, error))
            return false;
    }
    for (int i = 0; i < count; i++) {
        if (!measure_apart(bench, &trials[i], error))
            return false;
        print_trial(&trials[i]);
    }
    return meets_goals(trials, count, error);
}

static bool parse_options(struct bench *bench, int *argc, char ***argv, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new("[RANKS/LEAVES...]");
    gboolean apart = FALSE;
    const GOptionEntry entries[] = {
        {"maxfan", 0, 0, G_OPTION_ARG_INT, &bench->settings.max_fan, "Children per relay", "16"},
        {"dontcluster", 0, 0, G_OPTION_ARG_NONE, &apart, "As for psc_frontend", NULL},
        {"output", 0, 0, G_OPTION_ARG_FILENAME, &bench->folder,
         "Where scale-RANKS.psc is saved; beside this program by default", "FOLDER"},
        {0},
    };

    g_option_context_set_summary(
        context, "Without sizes, runs 65536/256 and 1048576/1024. It then fails unless they take\n"
                 "at most 5 s and 60 s, and the rest of the bytes grows less than 2x.");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, argc, argv, error))
        return false;
    bench->settings.cluster = !apart;
    return bench->settings.max_fan >= 2 || psc_fail(error, "--maxfan must be at least 2");
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *home = g_path_get_dirname(argv[0]);
    g_autofree char *agent = g_build_filename(home, "../lib/psc/psc_agent", NULL);
    g_autofree char *leaves = g_build_filename(home, "scale_leaves", NULL);
    struct bench bench = {
        .settings = {.agent_path = agent, .threshold = 5, .max_fan = 16, .hang_seconds = 60},
        .leaves_path = leaves};

    signal(SIGPIPE, SIG_IGN);
    if (parse_options(&bench, &argc, &argv, &error)) {
        bench.folder = bench.folder ? bench.folder : g_strdup(home);
        run(&bench, argv + 1, &error);
    }
    g_free(bench.folder);
    if (error)
        fprintf(stderr, "scale: %s\n", error->message);
    return error != NULL;
}

/* psc_frontend: runs a launch line under the monitor, and reports what the agents found. */
#include "frontend/apprun.h"
#include "frontend/checkpoint.h"
#include "frontend/command.h"
#include "frontend/destination.h"
#include "frontend/launch.h"
#include "frontend/outcome.h"
#include "frontend/passage.h"
#include "frontend/preload.h"
#include "frontend/progress.h"
#include "frontend/say.h"
#include "frontend/status.h"
#include "report/text.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

typedef struct event_base event_base;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(event_base, event_base_free)

/* What the steps of a run share. It owns nothing. */
struct run {
    const struct psc_options *options;
    const struct psc_inheritance *inheritance;
    const char *monitor;
    struct psc_reach reach;
    struct event_base *base;
    struct psc_launch *launch;
};

static int refuse(const GError *error)
{
    psc_say("%s", error->message);
    return psc_command_status(error);
}

static char **create_environment(const struct run *run, const struct psc_root *root,
                                 char **arguments)
{
    char **environment = psc_passage_prepare(run->monitor, &run->reach, arguments, g_get_environ());

    if (run->options->threads) {
        g_autofree char *count = g_strdup_printf("%d", run->options->threads);
        environment = g_environ_setenv(environment, "OMP_NUM_THREADS", count, TRUE);
    }
    return psc_root_environment(root, environment);
}

static struct psc_ending run_line(const struct run *run, const struct psc_root *root)
{
    g_auto(GStrv) arguments = g_strdupv(run->options->line);
    g_auto(GStrv) environment = create_environment(run, root, arguments);
    const struct psc_line line = {
        .arguments = arguments,
        .environment = environment,
        .inheritance = run->inheritance,
        .time_limit = run->options->time_limit,
    };
    struct psc_progress *progress = psc_progress_create(run->base, root);
    struct psc_ending ending = psc_launch_run(run->launch, &line, progress);

    psc_progress_destroy(progress);
    return ending;
}

/* Saves first: standard error may be a pipe that nobody reads. */
static bool deliver(struct psc_report *report, const struct psc_options *options,
                    const char *checkpoint)
{
    const char *intended = checkpoint ? checkpoint : options->propfile;
    g_autofree char *path = psc_destination_save(report, intended);

    report->path = psc_intern(path);
    fputc('\n', stderr); /* the program may have left a line unfinished */
    psc_report_print_summary(report, stderr, options->max_findings);
    if (!path)
        psc_say("the report could not be saved anywhere");
    else if (intended && !g_str_equal(path, intended))
        psc_say("report saved instead to %s", path);
    else
        psc_say("report saved to %s", path);
    return path != NULL;
}

static int measure(const struct run *run)
{
    const struct psc_options *options = run->options;
    g_autoptr(GError) error = NULL;
    g_autoptr(psc_report) report = psc_report_create();
    struct psc_root *root = psc_root_create(run->base, &options->root, &error);

    if (!root)
        return refuse(error);
    psc_outcome_begin(report, options);
    struct psc_checkpoints *checkpoints =
        psc_checkpoints_start(run->base, root, report, options->propfile);
    struct psc_ending ending = run_line(run, root);
    psc_root_finish(root);
    g_autofree char *checkpoint = psc_checkpoints_stop(checkpoints);
    if (ending.start_error) {
        psc_root_destroy(root);
        psc_command_fail(&error, options->line[0], ending.start_error);
        return refuse(error);
    }
    psc_root_fill_report(root, report);
    psc_root_destroy(root);
    psc_outcome_end(report, options, &ending);

    int status = psc_outcome_status(&ending);
    return deliver(report, options, checkpoint) || status ? status : PSC_STATUS_TOOL_FAILED;
}

static int diagnose(struct psc_options *options, const struct psc_inheritance *inheritance)
{
    g_autoptr(GError) error = NULL;

    if (options->apprun && !psc_apprun_resolve(options, &error))
        return refuse(error);
    struct psc_reach reach = psc_reach_of(options->line, environ);
    reach.other_hosts |= options->root.other_hosts;
    if (!psc_command_check_line(options->line, reach.other_hosts, &error) ||
        !psc_destination_check(options->propfile, options->line, &error))
        return refuse(error);
    g_autofree char *agent = psc_private_file("psc_agent", &error);
    g_autofree char *monitor = agent ? psc_private_file("libpsc_monitor.so", &error) : NULL;
    if (!monitor || !psc_preload_check(monitor, &error))
        return refuse(error);
    g_autoptr(event_base) base = event_base_new();
    if (!base) {
        psc_say("cannot create the event loop: %s", g_strerror(errno));
        return PSC_STATUS_TOOL_FAILED;
    }
    for (guint i = 0; i < options->notes->len; i++)
        psc_say("%s", (const char *)options->notes->pdata[i]);
    reach.other_hosts &= !options->force_localhost;
    options->root.other_hosts = reach.other_hosts;
    options->root.agent_path = agent;
    g_autoptr(psc_launch) launch = psc_launch_create(base);
    return measure(&(struct run){options, inheritance, monitor, reach, base, launch});
}

static int print_answer(const char *answer)
{
    if (fputs(answer, stdout) != EOF && fflush(stdout) == 0)
        return 0;
    psc_say("cannot write to standard output: %s", g_strerror(errno));
    return PSC_STATUS_TOOL_FAILED;
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    g_auto(psc_inheritance) inheritance = {0};
    g_autoptr(GError) error = NULL;

    psc_inheritance_take(&inheritance);
    g_autoptr(psc_options) options = psc_options_parse(argv, &error);
    if (!options)
        return refuse(error);
    return options->answer ? print_answer(options->answer) : diagnose(options, &inheritance);
}

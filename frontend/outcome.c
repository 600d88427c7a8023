#include "frontend/outcome.h"

#include "frontend/command.h"
#include "frontend/linkage.h"
#include "frontend/status.h"

#include <sys/wait.h>

void psc_outcome_begin(struct psc_report *report, const struct psc_options *options)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *date = g_date_time_format(now, "%F");
    g_autofree char *time = g_date_time_format(now, "%T");
    g_autofree char *directory = g_get_current_dir();
    g_autofree char *command = psc_command_format(options->line);

    report->run.date = psc_intern(date);
    report->run.time = psc_intern(time);
    report->run.directory = psc_intern(directory);
    report->run.command = psc_intern(command);
    report->run.strategy = psc_intern(options->strategy);
    report->run.threshold = options->root.threshold;
}

void psc_outcome_midway(struct psc_report *report, double seconds)
{
    report->run.complete = false;
    report->run.wall_seconds = seconds;
    psc_report_note(report, "The run was still going when this was saved, after %.0f s.", seconds);
}

int psc_outcome_status(const struct psc_ending *ending)
{
    if (!ending->known)
        return PSC_STATUS_TOOL_FAILED;
    if (ending->timed_out)
        return PSC_STATUS_TIME_LIMIT;
    if (WIFSIGNALED(ending->wait_status))
        return PSC_STATUS_SIGNAL_BASE + WTERMSIG(ending->wait_status);
    return WEXITSTATUS(ending->wait_status);
}

/* NULL for a normal end. */
static char *describe_abnormal_end(const struct psc_ending *ending, double time_limit)
{
    if (!ending->known)
        return g_strdup("The process that watches the launch line was killed. The line may still "
                        "be running, and its exit status is unknown.");
    if (ending->timed_out)
        return g_strdup_printf("The run was ended at its time limit of %g s.", time_limit);
    if (ending->interruption)
        return g_strdup_printf("The run was interrupted by signal %d (%s).", ending->interruption,
                               g_strsignal(ending->interruption));
    if (!WIFSIGNALED(ending->wait_status))
        return NULL;
    int number = WTERMSIG(ending->wait_status);
    return g_strdup_printf("The launch line was ended by signal %d (%s).", number,
                           g_strsignal(number));
}

static bool is_static_program(const char *word)
{
    g_autofree char *path = psc_command_locate(word);

    if (!path)
        return false;
    g_autoptr(psc_linkage) linkage = psc_linkage_read(path);
    return linkage->is_static;
}

/* Returns whether the cause is certain. */
static bool explain_no_ranks(struct psc_report *report, const struct psc_options *options)
{
    bool explained = false;

    for (char **line = options->line; *line; line++) {
        if (!is_static_program(*line))
            continue;
        psc_report_note(report,
                        "%s is statically linked, so the monitor cannot be loaded into it and its "
                        "calls could not be seen. Link it dynamically to measure it.",
                        *line);
        explained = true;
    }
    if (!explained)
        psc_report_note(report,
                        "No process called MPI_Init under the monitor%s, so nothing was "
                        "measured. A program must be dynamically linked and keep "
                        "its environment.",
                        options->root.wishes.openmp ? " or ran an OpenMP region that it could see"
                                                    : "");
    return explained;
}

static void suggest_other_hosts(struct psc_report *report, const struct psc_options *options)
{
    if (options->force_localhost)
        psc_report_note(report, "Ranks on other hosts are not seen under --force-localhost.");
    else if (!options->root.other_hosts)
        psc_report_note(report, "If ranks ran on other hosts, add --multi-host to see them.");
}

void psc_outcome_end(struct psc_report *report, const struct psc_options *options,
                     const struct psc_ending *ending)
{
    struct psc_run *run = &report->run;
    g_autofree char *abnormal_end = describe_abnormal_end(ending, options->time_limit);

    if (ending->known) {
        run->exit_status = psc_outcome_status(ending);
        run->wall_seconds = ending->wall_seconds;
    }
    if (abnormal_end) {
        run->complete = false;
        psc_report_note(report, "%s", abnormal_end);
    }
    if (run->ranks == 0 ? !explain_no_ranks(report, options)
                        : psc_rankset_count(run->lost_ranks) > 0)
        suggest_other_hosts(report, options);
    if (options->apprun && options->ranks > 1 && run->ranks == 1 && run->jobs == options->ranks)
        psc_report_note(report,
                        "The program ran as %d separate jobs of one rank, as it does under the "
                        "launcher of another MPI. Give the whole launch line after --.",
                        run->jobs);
}

#include "frontend/checkpoint.h"

#include "agents/events.h"
#include "frontend/destination.h"
#include "frontend/inheritance.h"
#include "frontend/outcome.h"
#include "frontend/say.h"
#include "report/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/wait.h>

static const int64_t look_for_data = PSC_SECOND / 2;
static const int64_t shortest_pause = 3 * PSC_SECOND;
static const int64_t longest_pause = 300 * PSC_SECOND;
static const int64_t pause_per_cost = 50; /* writing takes at most 2% of the time */

struct psc_checkpoints {
    const struct psc_root *root;
    struct psc_report *begun;
    const char *propfile;
    char *path; /* once one is saved */
    bool has_data, has_complained;
    int64_t started, write_started;
    struct event *timer;
    struct event *answer; /* while a writer runs */
    pid_t frontend, writer;
};

/* A pipe takes it whole. */
struct answer {
    bool saved;
    char text[PIPE_BUF - sizeof(bool)]; /* the path, or what went wrong */
};

G_GNUC_NORETURN static void become_writer(const struct psc_checkpoints *checkpoints, int descriptor)
{
    struct psc_report *report = checkpoints->begun;
    GError *error = NULL;

    psc_close_descriptors_except(descriptor);
    psc_root_fill_report(checkpoints->root, report);
    psc_outcome_midway(report, (double)(psc_now_ns() - checkpoints->started) / PSC_SECOND);
    char *path =
        psc_destination_try(report, checkpoints->path ? checkpoints->path : checkpoints->propfile,
                            checkpoints->frontend, &error);
    struct answer answer = {.saved = path != NULL};
    g_strlcpy(answer.text, path ? path : error->message, sizeof answer.text);
    _exit(write(descriptor, &answer, sizeof answer) < 0);
}

static void go_on(struct psc_checkpoints *checkpoints, const char *problem)
{
    int64_t pause = pause_per_cost * (psc_now_ns() - checkpoints->write_started);

    if (problem && !checkpoints->has_complained)
        psc_say("no checkpoint, but the run goes on: %s", problem);
    checkpoints->has_complained |= problem != NULL;
    psc_timer_set(checkpoints->timer, CLAMP(pause, shortest_pause, longest_pause));
}

static void hear_writer(struct psc_checkpoints *checkpoints)
{
    struct answer answer = {.text = "its writer was killed"};

    if (TEMP_FAILURE_RETRY(read(event_get_fd(checkpoints->answer), &answer, sizeof answer)) > 0 &&
        answer.saved && !checkpoints->path)
        checkpoints->path = g_strdup(answer.text);
    g_clear_pointer(&checkpoints->answer, psc_event_close);
    TEMP_FAILURE_RETRY(waitpid(checkpoints->writer, NULL, 0));
    go_on(checkpoints, answer.saved ? NULL : answer.text);
}
PSC_CALLBACK(on_answer, hear_writer)

/* Returns 0 or an errno. */
static int start_writer(struct psc_checkpoints *checkpoints)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) < 0)
        return errno;
    checkpoints->writer = psc_fork_unsignalled();
    if (checkpoints->writer == 0)
        become_writer(checkpoints, ends[1]);
    int failure = checkpoints->writer < 0 ? errno : 0;
    close(ends[1]);
    if (failure) {
        close(ends[0]);
        return failure;
    }
    checkpoints->answer =
        event_new(event_get_base(checkpoints->timer), ends[0], EV_READ, on_answer, checkpoints);
    event_add(checkpoints->answer, NULL);
    return 0;
}

static bool has_data(const struct psc_root *root)
{
    g_autoptr(psc_report) report = psc_report_create();

    psc_root_fill_report(root, report);
    return report->mpi_calls->len > 0 || report->findings->len > 0;
}

static void take_checkpoint(struct psc_checkpoints *checkpoints)
{
    checkpoints->has_data = checkpoints->has_data || has_data(checkpoints->root);
    if (!checkpoints->has_data) {
        psc_timer_set(checkpoints->timer, look_for_data);
        return;
    }
    checkpoints->write_started = psc_now_ns();
    int failure = start_writer(checkpoints);
    if (failure)
        go_on(checkpoints, g_strerror(failure));
}
PSC_CALLBACK(on_timer, take_checkpoint)

struct psc_checkpoints *psc_checkpoints_start(struct event_base *base, const struct psc_root *root,
                                              struct psc_report *begun, const char *propfile)
{
    if (propfile && !psc_report_can_rewrite(propfile))
        return NULL;
    struct psc_checkpoints *checkpoints = g_new(struct psc_checkpoints, 1);

    *checkpoints = (struct psc_checkpoints){.root = root,
                                            .begun = begun,
                                            .propfile = propfile,
                                            .frontend = getpid(),
                                            .started = psc_now_ns(),
                                            .timer = evtimer_new(base, on_timer, checkpoints)};
    psc_timer_set(checkpoints->timer, PSC_SECOND);
    return checkpoints;
}

char *psc_checkpoints_stop(struct psc_checkpoints *checkpoints)
{
    if (!checkpoints)
        return NULL;
    checkpoints->has_complained = true; /* the final report speaks for itself */
    if (checkpoints->answer)
        hear_writer(checkpoints);
    char *path = checkpoints->path;
    event_free(checkpoints->timer);
    g_free(checkpoints);
    return path;
}

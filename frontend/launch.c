#include "frontend/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

static const int passed_signals[] = PSC_PASSED_SIGNALS;

struct psc_launch {
    struct event_base *base;
    struct event *signals[G_N_ELEMENTS(passed_signals)];
    struct psc_progress *progress;
    pid_t keeper; /* 0 unless the line runs */
    struct psc_ending ending;
};

static void on_signal(evutil_socket_t number, short what G_GNUC_UNUSED, void *data)
{
    const struct psc_launch *launch = data;

    if (launch->keeper)
        psc_keeper_pass(launch->keeper, number);
}

static void on_suspend(evutil_socket_t number G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    const struct psc_launch *launch = data;

    psc_progress_hide(launch->progress);
    if (launch->keeper)
        psc_keeper_suspend(launch->keeper);
}

static void on_ending(evutil_socket_t descriptor, short what G_GNUC_UNUSED, void *data)
{
    struct psc_launch *launch = data;

    if (read(descriptor, &launch->ending, sizeof launch->ending) != sizeof launch->ending)
        launch->ending = (struct psc_ending){.known = false};
    waitpid(launch->keeper, NULL, 0);
    launch->keeper = 0;
}

struct psc_launch *psc_launch_create(struct event_base *base)
{
    struct psc_launch *launch = g_new0(struct psc_launch, 1);

    launch->base = base;
    for (size_t i = 0; i < G_N_ELEMENTS(passed_signals); i++) {
        launch->signals[i] = evsignal_new(base, passed_signals[i], on_signal, launch);
        event_add(launch->signals[i], NULL);
    }
    return launch;
}

void psc_launch_destroy(struct psc_launch *launch)
{
    if (!launch)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(passed_signals); i++)
        event_free(launch->signals[i]);
    g_free(launch);
}

static struct psc_ending run_keeper(struct psc_launch *launch, const struct psc_line *line)
{
    int endings[2];

    if (pipe2(endings, O_CLOEXEC) < 0)
        return (struct psc_ending){.known = true, .start_error = errno};
    pid_t keeper = psc_keeper_start(line, endings[1]);
    if (keeper < 0) {
        launch->ending = (struct psc_ending){.known = true, .start_error = errno};
    } else {
        launch->keeper = keeper;
        event_base_once(launch->base, endings[0], EV_READ, on_ending, launch, NULL);
    }
    close(endings[1]);
    while (launch->keeper)
        event_base_loop(launch->base, EVLOOP_ONCE);
    close(endings[0]);
    return launch->ending;
}

struct psc_ending psc_launch_run(struct psc_launch *launch, const struct psc_line *line,
                                 struct psc_progress *progress)
{
    struct event *suspend = evsignal_new(launch->base, SIGTSTP, on_suspend, launch);

    launch->progress = progress;
    event_add(suspend, NULL);
    struct psc_ending ending = run_keeper(launch, line);
    event_free(suspend);
    return ending;
}

#include "frontend/progress.h"

#include "frontend/statusline.h"

#include <math.h>
#include <signal.h>
#include <unistd.h>

struct psc_progress {
    const struct psc_root *root;
    gint64 start;
    struct psc_statusline line;
    struct event *tick, *resize;
};

static void append_top_finding(GString *text, const struct psc_report *report)
{
    for (guint i = 0; i < report->findings->len; i++) {
        const struct psc_finding *finding = report->findings->pdata[i];

        if (finding->refined)
            continue;
        g_autofree char *place = psc_place_describe(&finding->place);
        g_string_append_printf(text, " | %s %.0f%% in %s", finding->key, finding->severity, place);
        return;
    }
}

static char *describe(const struct psc_report *report, int seconds)
{
    const struct psc_run *run = &report->run;
    GString *text = g_string_new(NULL);

    g_string_printf(text, "psc %d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60);
    if (run->ranks > 0 && isnan(run->mpi_percent) && run->threads > 1)
        g_string_append_printf(text, " | %d threads", run->threads);
    else if (run->ranks > 0)
        g_string_append_printf(text, " | %d rank%s", run->ranks, run->ranks == 1 ? "" : "s");
    else
        g_string_append(text, " | no MPI rank yet");
    if (!isnan(run->mpi_percent))
        g_string_append_printf(text, " | %.0f%% in MPI", run->mpi_percent);
    append_top_finding(text, report);
    return g_string_free(text, FALSE);
}

static void on_tick(evutil_socket_t unused G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    struct psc_progress *progress = data;
    g_autoptr(psc_report) report = psc_report_create();
    double seconds = (double)(g_get_monotonic_time() - progress->start) / G_USEC_PER_SEC;

    psc_root_fill_report(progress->root, report);
    g_autofree char *text = describe(report, (int)lround(seconds));
    psc_statusline_show(&progress->line, text);
}

void psc_progress_hide(struct psc_progress *progress)
{
    if (progress)
        psc_statusline_hide(&progress->line);
}

static void on_resize(evutil_socket_t unused G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    psc_progress_hide(data);
}

struct psc_progress *psc_progress_create(struct event_base *base, const struct psc_root *root)
{
    if (!psc_statusline_possible(STDERR_FILENO))
        return NULL;
    struct psc_progress *progress = g_new0(struct psc_progress, 1);

    progress->root = root;
    progress->start = g_get_monotonic_time();
    progress->line.terminal = STDERR_FILENO;
    progress->tick = event_new(base, -1, EV_PERSIST, on_tick, progress);
    progress->resize = evsignal_new(base, SIGWINCH, on_resize, progress);
    event_add(progress->tick, &(struct timeval){.tv_sec = 1});
    event_add(progress->resize, NULL);
    return progress;
}

void psc_progress_destroy(struct psc_progress *progress)
{
    if (!progress)
        return;
    psc_statusline_hide(&progress->line);
    event_free(progress->tick);
    event_free(progress->resize);
    g_free(progress);
}

/* psc_agent: started by the frontend, by another agent or by a rank, and never by hand. */
#include "agents/agent.h"
#include "agents/events.h"
#include "common/error.h"
#include "proto/join.h"

#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

/* A stopped agent would lose its ranks' data, and outlive the job. So a timer of the kernel sends
 * it SIGCONT, well within the time for which a rank waits in MPI_Finalize. */
enum {
    WAKE_SECONDS = 1
};

/* Again and again, since newer kernels do not repeat a timer whose signal has no handler. */
static void wind_up(const timer_t *timer)
{
    const struct timespec delay = {.tv_sec = WAKE_SECONDS};

    timer_settime(*timer, 0, &(struct itimerspec){delay, delay}, NULL);
}
PSC_CALLBACK(on_wind_up, wind_up)

static struct event *wake_if_stopped(struct event_base *base)
{
    static timer_t timer;
    struct sigevent wake = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGCONT};
    struct event *winder = event_new(base, -1, EV_PERSIST, on_wind_up, &timer);

    if (timer_create(CLOCK_MONOTONIC, &wake, &timer) == 0) {
        wind_up(&timer);
        psc_timer_set(winder, WAKE_SECONDS * PSC_SECOND / 2);
    }
    return winder;
}

/* What is meant for the program, from a terminal or a batch system, must leave us time to report
 * its end. We go when it or the frontend has gone. */
static void stand_apart(void)
{
    static const int ignored[] = {SIGPIPE, SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};

    setsid();
    for (size_t i = 0; i < G_N_ELEMENTS(ignored); i++)
        signal(ignored[i], SIG_IGN);
}

static void shed_rank_inheritance(void)
{
    cpu_set_t everywhere;

    closefrom(PSC_INHERITED_FD + 1);
    memset(&everywhere, 0xff, sizeof everywhere);
    sched_setaffinity(0, sizeof everywhere, &everywhere);
}

static bool run(const struct psc_agent *agent, int argc, char **argv, GError **error)
{
    guint64 job = 0;
    guint64 id = 0;

    if (argc == 2 && g_str_equal(argv[1], "leaf"))
        return psc_run_leaf(agent, PSC_INHERITED_FD, error);
    if (argc == 2 && g_str_equal(argv[1], "host"))
        return psc_run_host(agent, PSC_INHERITED_FD);
    if (argc != 4 || !g_str_equal(argv[1], "relay"))
        return psc_fail(error, "unknown role");
    return g_ascii_string_to_unsigned(argv[2], 10, 0, G_MAXUINT64, &job, error) &&
           g_ascii_string_to_unsigned(argv[3], 10, 1, G_MAXUINT32, &id, error) &&
           psc_run_relay(agent, job, (uint32_t)id, error);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;

    stand_apart();
    if (argc == 2 && g_str_equal(argv[1], "host"))
        shed_rank_inheritance();
    g_autoptr(psc_contact) contact = psc_contact_from_environment(&error);
    g_autofree char *own_path = contact ? g_file_read_link("/proc/self/exe", &error) : NULL;
    if (own_path) {
        struct event_base *base = event_base_new();
        struct psc_agent agent = {base, contact, psc_brood_create(base, own_path, contact)};
        struct event *winder = wake_if_stopped(base);
        run(&agent, argc, argv, &error);
        event_free(winder);
        psc_brood_destroy(agent.brood);
        event_base_free(agent.base);
    }
    if (error)
        fprintf(stderr, "psc_agent: %s\n", error->message);
    return error != NULL;
}

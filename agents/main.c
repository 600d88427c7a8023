/* psc_agent: started by the frontend, by another agent or by a rank, and never by hand. */
#include "agents/agent.h"
#include "common/error.h"
#include "proto/join.h"

#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum {
    WAKE_SECONDS = 2
};

/* A stopped agent would lose its ranks' data, and outlive the job. */
static void wake_if_stopped(void)
{
    struct sigevent wake = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGCONT};
    struct itimerspec often = {.it_interval.tv_sec = WAKE_SECONDS, .it_value.tv_sec = WAKE_SECONDS};
    timer_t timer;

    if (timer_create(CLOCK_MONOTONIC, &wake, &timer) == 0)
        timer_settime(timer, 0, &often, NULL);
}

/* What is meant for the program, from a terminal or a batch system, must leave us time to report
 * its end. We go when it or the frontend has gone. */
static void stand_apart(void)
{
    static const int ignored[] = {SIGPIPE, SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};

    setsid();
    for (size_t i = 0; i < G_N_ELEMENTS(ignored); i++)
        signal(ignored[i], SIG_IGN);
    wake_if_stopped();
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
        struct psc_agent agent = {event_base_new(), contact, psc_brood_create(own_path, contact)};
        run(&agent, argc, argv, &error);
        psc_brood_destroy(agent.brood);
        event_base_free(agent.base);
    }
    if (error)
        fprintf(stderr, "psc_agent: %s\n", error->message);
    return error != NULL;
}

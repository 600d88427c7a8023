/* The root of the agent tree: takes in ranks, starts agents, and gathers what they find. */
#ifndef PSC_FRONTEND_ROOT_H
#define PSC_FRONTEND_ROOT_H

#include "proto/join.h"
#include "report/report.h"

#include <event2/event.h>

struct psc_root_settings {
    const char *agent_path; /* of psc_agent */
    struct psc_wishes wishes;
    bool searches_mpi;
    const char *phase;   /* that findings are confined to, or NULL */
    int iterations;      /* of the phase, in one experiment at least */
    double threshold;    /* percent */
    int max_cluster;     /* ranks per leaf agent; 0 for all of a host's */
    int max_fan;         /* at least 2 */
    bool cluster;        /* merge the findings of ranks */
    bool other_hosts;    /* the run can reach some, so agents listen on TCP */
    double hang_seconds; /* without any completed call, after which a Hang is reported */
    bool explain;        /* print each experiment to standard error */
};

struct psc_root;

/* Borrows base and settings, which must outlive it. Works while the caller runs base's loop.
 * It reaps its own children by pid, and expects SIGPIPE to be ignored. */
struct psc_root *psc_root_create(struct event_base *base, const struct psc_root_settings *settings,
                                 GError **error);
/* Ends and reaps the agents that still run. Accepts NULL. */
void psc_root_destroy(struct psc_root *root);

/* Adds what a monitor needs to find the root, in the manner of g_environ_setenv. */
char **psc_root_environment(const struct psc_root *root, char **environment);

/* Call when the launch line has ended. Runs the loop, for a bounded time, until every agent has
 * given its last word. */
void psc_root_finish(struct psc_root *root);

/* Adds what is known by now to a new report, sorted: findings, calls, search, notes, and the
 * run's ranks, threads, hosts, jobs, agents, mpi_percent and lost_ranks. Sets run.complete to
 * whether every rank finalised MPI and no data was lost. */
void psc_root_fill_report(const struct psc_root *root, struct psc_report *report);

#endif

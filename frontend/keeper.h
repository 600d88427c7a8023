/* The keeper: a small process between the frontend and the launch line.
 *
 * It adopts the line's orphans, so its descendants are the line and nothing else, and a time limit
 * can end them all. It also sits in the process group that the frontend shares with the line, and
 * keeps every signal blocked. A signal that is pending there was sent to the whole group, as Ctrl-C
 * is, so the line has it already; one that is not was sent to the frontend alone. */
#ifndef PSC_FRONTEND_KEEPER_H
#define PSC_FRONTEND_KEEPER_H

#include "frontend/inheritance.h"

#include <stdbool.h>

/* The signals that are meant for the line when the frontend gets them. */
#define PSC_PASSED_SIGNALS                                                                         \
    {                                                                                              \
        SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2                                         \
    }

/* Seconds that the line's processes get to end by themselves. */
#define PSC_GRACE_SECONDS 5

struct psc_line {
    char **arguments, **environment;
    const struct psc_inheritance *inheritance;
    double time_limit; /* seconds; 0 for none */
};

struct psc_ending {
    bool known;       /* false if the keeper was killed; the rest is then 0 */
    int start_error;  /* errno if the line could not be started */
    int wait_status;  /* of the line's first process */
    int interruption; /* the last signal that asked the line to end, or 0 */
    bool timed_out;
    double wall_seconds;
};

/* Forks the keeper, which starts the line and at its end writes one struct psc_ending to the
 * descriptor and exits. The caller has one thread. Returns the keeper's pid, or -1 with errno. */
pid_t psc_keeper_start(const struct psc_line *line, int ending_descriptor);

/* Has the keeper pass a signal to the line, unless the line got it too. */
void psc_keeper_pass(pid_t keeper, int signal_number);

/* Call for SIGTSTP. The keeper stops the caller once the line's first process stops, for as long as
 * it does. Open MPI's mpirun never stops, and would hang on the terminal if the shell took it. */
void psc_keeper_suspend(pid_t keeper);

#endif

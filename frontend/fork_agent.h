/* Open MPI 4 passes only its own variables to other hosts. Its "fork agent", a command that it
 * puts before every rank, brings the preload back. */
#ifndef PSC_FRONTEND_FORK_AGENT_H
#define PSC_FRONTEND_FORK_AGENT_H

/* Sets the fork agent in the manner of g_environ_setenv, and before any that the user has set.
 * Replaces the word of `line` that names one. */
char **psc_fork_agent_add(const char *monitor, char **line, char **environment);

#endif

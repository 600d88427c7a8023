/* Starts a process that the program cannot notice. */
#ifndef PSC_MONITOR_CORE_DETACH_H
#define PSC_MONITOR_CORE_DETACH_H

#include <stdbool.h>

/* It is nobody's child here, has a session of its own, and inherits no descriptor but `fd`, as
 * PSC_INHERITED_FD. No SIGCHLD is raised, no fork handler runs and no memory is copied. */
bool psc_start_detached(char *const *arguments, char *const *environment, int fd);

#endif

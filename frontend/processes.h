/* The processes below one process, as /proc shows them. */
#ifndef PSC_FRONTEND_PROCESSES_H
#define PSC_FRONTEND_PROCESSES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct psc_process {
    pid_t pid, parent, group;
    uint64_t ignored_signals; /* bit 0 is signal 1 */
};

/* struct psc_process: children, their children and so on, each after its parent. */
GArray *psc_list_descendants(pid_t ancestor);

bool psc_process_ignores(const struct psc_process *process, int signal_number);

#endif

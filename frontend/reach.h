/* How far a launch line can reach, judged before it runs. */
#ifndef PSC_FRONTEND_REACH_H
#define PSC_FRONTEND_REACH_H

#include <glib.h>
#include <stdbool.h>

struct psc_reach {
    bool other_hosts;    /* by an allocation, a host list or srun */
    bool srun_in_script; /* where its words cannot be changed beforehand */
};

/* Reads the scripts and host files that the line names, and runs nothing. */
struct psc_reach psc_reach_of(char *const *line, char **environment);

/* The text of a regular file of at most 1 MB, or NULL. The caller frees it. */
char *psc_read_small_file(const char *path);

#endif

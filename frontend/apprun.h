/* Turns --apprun and --mpinumprocs into a launch line. */
#ifndef PSC_FRONTEND_APPRUN_H
#define PSC_FRONTEND_APPRUN_H

#include <glib.h>

/* "LAUNCHER -n RANKS WORDS...", with the launcher of the MPI that the program is linked to. The
 * text is split as by a shell, with nothing expanded. The caller frees the words. */
char **psc_apprun_line(const char *text, int ranks, GError **error);

#endif

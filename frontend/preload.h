/* The frontend's private files, and the environment that loads the monitor into a program. */
#ifndef PSC_FRONTEND_PRELOAD_H
#define PSC_FRONTEND_PRELOAD_H

#include <glib.h>
#include <stdbool.h>

/* The path of a file in lib/psc beside this program's folder, or NULL if it is not there. */
char *psc_private_file(const char *name, GError **error);

/* Whether the dynamic loader can be told of a library at this path. */
bool psc_preload_check(const char *library, GError **error);

/* Puts the library before the user's own preloads, in the manner of g_environ_setenv. */
char **psc_preload_environment(const char *library, char **environment);

#endif

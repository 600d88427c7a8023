/* A command as a list of words: finding its program, and saying why it does not start. */
#ifndef PSC_FRONTEND_COMMAND_H
#define PSC_FRONTEND_COMMAND_H

#include <glib.h>
#include <stdbool.h>

/* The executable file that a launcher would take the word for, on PATH or else in the working
 * folder, or NULL. The caller frees it. */
char *psc_command_locate(const char *word);

/* Whether a shell could start this program. */
bool psc_command_check(const char *program, GError **error);

/* Whether the line's first word could be started and, if that is mpirun with only its commonest
 * options, also the program behind them. Other options, or hosts, may find it elsewhere. */
bool psc_command_check_line(char *const *line, bool other_hosts, GError **error);

/* Sets error for a program that failed to start with this errno, and returns false. */
bool psc_command_fail(GError **error, const char *program, int failure);

/* The exit status for any error: a shell's for one from this file, otherwise the tool's own. */
int psc_command_status(const GError *error);

/* The words as one line that a shell would split into the same words. The caller frees it. */
char *psc_command_format(char *const *words);

#endif

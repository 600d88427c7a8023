/* Where the report goes. A propfile of NULL stands for a default name in the working folder. */
#ifndef PSC_FRONTEND_DESTINATION_H
#define PSC_FRONTEND_DESTINATION_H

#include "report/report.h"

/* Whether a report could be saved there now, without replacing a file that the launch line names
 * or has as a standard stream. Changes no file and leaves none. */
bool psc_destination_check(const char *propfile, char *const *line, GError **error);

/* Saves the report there and nowhere else. Returns the path, which the caller frees. A default name
 * has the pid of `frontend`. */
char *psc_destination_try(const struct psc_report *report, const char *propfile, pid_t frontend,
                          GError **error);

/* Saves the report there, or else in the working folder, or else in TMPDIR, and says what failed.
 * Returns the path, which the caller frees, or NULL if all failed. */
char *psc_destination_save(const struct psc_report *report, const char *propfile);

#endif

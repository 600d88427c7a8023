/* The project's GError domain. Messages are one line that names the cause. */
#ifndef PSC_COMMON_ERROR_H
#define PSC_COMMON_ERROR_H

#include <glib.h>
#include <stdbool.h>

/* Sets error and returns false, so that a caller can `return psc_fail(...)`. */
bool psc_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif

/* Reads the values of options. Each function leaves the result alone when the text is NULL. */
#ifndef PSC_FRONTEND_VALUES_H
#define PSC_FRONTEND_VALUES_H

#include <glib.h>
#include <stdbool.h>

bool psc_read_count(const char *option, const char *text, int min, int *count, GError **error);
bool psc_read_percent(const char *option, const char *text, double *percent, GError **error);
bool psc_read_seconds(const char *option, const char *text, double *seconds, GError **error);

/* Gives the strategy's name as we spell it, which is a literal. */
bool psc_read_strategy(const char *text, const char **strategy, GError **error);

#endif

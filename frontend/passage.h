/* What carries the monitor and the run's variables through a launcher to every rank. */
#ifndef PSC_FRONTEND_PASSAGE_H
#define PSC_FRONTEND_PASSAGE_H

#include "frontend/reach.h"

/* Works in the manner of g_environ_setenv, and may replace words of `line`. */
char **psc_passage_prepare(const char *monitor, const struct psc_reach *reach, char **line,
                           char **environment);

#endif

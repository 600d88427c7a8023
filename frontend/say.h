/* The frontend's own messages. */
#ifndef PSC_FRONTEND_SAY_H
#define PSC_FRONTEND_SAY_H

#include <glib.h>

/* Prints one line on standard error, whatever control characters the user's text holds. */
void psc_say(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif

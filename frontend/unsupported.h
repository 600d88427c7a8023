/* Options that users of Periscope type and that do nothing here. Each gets a note if the run is
 * the same without it, and a refusal if not. */
#ifndef PSC_FRONTEND_UNSUPPORTED_H
#define PSC_FRONTEND_UNSUPPORTED_H

#include <glib.h>

/* A hidden group of these options. Borrows notes, to which it adds strings for g_free. */
GOptionGroup *psc_unsupported_options(GPtrArray *notes);

#endif

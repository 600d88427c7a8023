/* Reads the dynamic sections of loaded objects, without waiting for a dlopen in progress. */
#ifndef PSC_MONITOR_CORE_DYNAMIC_H
#define PSC_MONITOR_CORE_DYNAMIC_H

#include <link.h>
#include <stdint.h>

/* The entry with this tag, as a number or as an address; 0 if there is none. */
uintptr_t psc_dynamic_value(const struct dl_phdr_info *info, long tag);
const void *psc_dynamic_table(const struct dl_phdr_info *info, long tag);

/* The function's default version, if just one of the objects behind the monitor can have it. */
void *psc_dynamic_sole_function(const char *name);

#endif

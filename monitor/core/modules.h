/* Tells the agent which files are mapped where, so that it can name addresses after our death. */
#ifndef PSC_MONITOR_CORE_MODULES_H
#define PSC_MONITOR_CORE_MODULES_H

#include "proto/segment.h"

/* The index of the module that holds the address, or PSC_MAX_MODULES. */
uint16_t psc_module_publish(struct psc_segment *segment, const void *address);

/* A stack can pass through any module. Cheap when none was loaded since the last call. */
void psc_modules_publish_all(struct psc_segment *segment);

#endif

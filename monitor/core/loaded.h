/* The executable and the libraries of this process. Nothing here waits for a dlopen in progress. */
#ifndef PSC_MONITOR_CORE_LOADED_H
#define PSC_MONITOR_CORE_LOADED_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

struct psc_object {
    const char *name; /* as the loader has it; empty for the executable */
    uint64_t bias, start, end;
    unsigned position; /* in load order */
};

struct psc_object psc_object_describe(const struct dl_phdr_info *info);

/* False if no object holds the address, or has that position. */
bool psc_object_holding(const void *address, struct psc_object *object);
bool psc_object_at(unsigned position, struct psc_object *object);

static inline bool psc_object_holds(const struct psc_object *object, const void *address)
{
    return (uintptr_t)address >= object->start && (uintptr_t)address < object->end;
}

/* The monitor's own library. */
const struct psc_object *psc_object_self(void);

/* Whether the object came with the executable, and not by dlopen. */
bool psc_object_is_initial(const struct psc_object *object);

#endif

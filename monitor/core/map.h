/* A hash map from non-zero words to pointers. All zeroes is an empty map. */
#ifndef PSC_MONITOR_CORE_MAP_H
#define PSC_MONITOR_CORE_MAP_H

#include "common/hash.h"
#include "monitor/core/guest.h"

#include <stdbool.h>

struct psc_map_entry {
    uint64_t key;
    void *value;
};

struct psc_map {
    struct psc_map_entry *entries;
    uint32_t mask, count;
};

static inline uint32_t psc_map_home(const struct psc_map *map, uint64_t key)
{
    return (uint32_t)psc_spread(key, 32) & map->mask;
}

/* The key's entry, or the free one where it would go. */
static inline struct psc_map_entry *psc_map_probe(const struct psc_map *map, uint64_t key)
{
    uint32_t index = psc_map_home(map, key);

    while (PSC_UNLIKELY(map->entries[index].key != key) && map->entries[index].key)
        index = (index + 1) & map->mask;
    return &map->entries[index];
}

static inline void *psc_map_get(const struct psc_map *map, uint64_t key)
{
    return map->entries ? psc_map_probe(map, key)->value : NULL;
}

/* False when memory has run out. */
bool psc_map_put(struct psc_map *map, uint64_t key, void *value);

/* Returns the value that was removed, or NULL. */
void *psc_map_remove(struct psc_map *map, uint64_t key);

#endif

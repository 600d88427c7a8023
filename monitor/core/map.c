#include "monitor/core/map.h"

#include <stdlib.h>

static __attribute__((noinline)) bool grow(struct psc_map *map)
{
    struct psc_map grown = {.mask = map->entries ? 2 * map->mask + 1 : 63, .count = map->count};

    grown.entries = psc_allocate(((size_t)grown.mask + 1) * sizeof *grown.entries);
    if (!grown.entries)
        return false;
    for (size_t i = 0; map->entries && i <= map->mask; i++)
        if (map->entries[i].key)
            *psc_map_probe(&grown, map->entries[i].key) = map->entries[i];
    free(map->entries);
    *map = grown;
    return true;
}

bool psc_map_put(struct psc_map *map, uint64_t key, void *value)
{
    if (PSC_UNLIKELY(map->count >= map->mask / 2) && !grow(map))
        return false;
    struct psc_map_entry *entry = psc_map_probe(map, key);
    map->count += !entry->key;
    *entry = (struct psc_map_entry){key, value};
    return true;
}

void *psc_map_remove(struct psc_map *map, uint64_t key)
{
    struct psc_map_entry *entry = map->entries ? psc_map_probe(map, key) : NULL;

    if (!entry || !entry->key)
        return NULL;
    void *value = entry->value;
    uint32_t hole = (uint32_t)(entry - map->entries);

    /* Moves later entries of the run back, so that no probe ends early at the hole. */
    for (uint32_t i = (hole + 1) & map->mask; map->entries[i].key; i = (i + 1) & map->mask) {
        uint32_t from_home = (i - psc_map_home(map, map->entries[i].key)) & map->mask;
        if (from_home >= ((i - hole) & map->mask)) {
            map->entries[hole] = map->entries[i];
            hole = i;
        }
    }
    map->entries[hole] = (struct psc_map_entry){0};
    map->count--;
    return value;
}

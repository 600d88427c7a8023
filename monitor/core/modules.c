#include "monitor/core/modules.h"

#include "monitor/core/loaded.h"
#include "monitor/core/memory.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static void fill(struct psc_module *module, const struct psc_object *object)
{
    char resolved[PATH_MAX];
    const char *path = *object->name ? object->name : "/proc/self/exe";

    if ((*path != '/' || !*object->name) && realpath(path, resolved))
        path = resolved;
    else if (!*object->name)
        path = "";
    module->bias = object->bias;
    module->start = object->start;
    module->end = object->end;
    memcpy(module->path, path, strnlen(path, sizeof module->path - 1));
}

static uint16_t publish(struct psc_segment *segment, const struct psc_object *object)
{
    uint32_t index = 0;

    psc_memory_lock();
    uint32_t count = segment->module_count;
    while (index < count && (segment->modules[index].start != object->start ||
                             segment->modules[index].end != object->end))
        index++;
    if (index == count && count < PSC_MAX_MODULES) {
        fill(&segment->modules[index], object);
        segment->module_count = count + 1;
    }
    psc_memory_unlock();
    return (uint16_t)index;
}

uint16_t psc_module_publish(struct psc_segment *segment, const void *address)
{
    struct psc_object object;

    return psc_object_holding(address, &object) ? publish(segment, &object) : PSC_MAX_MODULES;
}

struct walk {
    struct psc_segment *segment;
    bool started;
};

static int publish_each(struct dl_phdr_info *info, size_t size, void *context)
{
    static unsigned long long published_loads; /* guarded by the loader's lock */
    struct walk *walk = context;
    struct psc_object object = psc_object_describe(info);

    (void)size;
    if (!walk->started && info->dlpi_adds == published_loads)
        return 1;
    walk->started = true;
    published_loads = info->dlpi_adds;
    publish(walk->segment, &object);
    return 0;
}

void psc_modules_publish_all(struct psc_segment *segment)
{
    dl_iterate_phdr(publish_each, &(struct walk){.segment = segment});
}

#include "agents/leaf/stacks.h"

#include "agents/leaf/segment.h"
#include "agents/unwind.h"

enum {
    MAX_DEPTH = 32
};

struct psc_stacks {
    const struct psc_segment *segment;
    struct psc_places *places;
    struct psc_unwinder *unwinder;
    size_t module_count; /* that the unwinder knows */
};

struct psc_stacks *psc_stacks_create(const struct psc_segment *segment, struct psc_places *places)
{
    struct psc_stacks *stacks = g_new(struct psc_stacks, 1);

    *stacks = (struct psc_stacks){segment, places, psc_unwinder_create(), 0};
    return stacks;
}

void psc_stacks_destroy(struct psc_stacks *stacks)
{
    if (stacks)
        psc_unwinder_destroy(stacks->unwinder);
    g_free(stacks);
}

/* The newest first: a closed library's addresses can be used again. */
static bool find_module(const struct psc_stacks *stacks, uint64_t address,
                        struct psc_module *module)
{
    for (size_t i = stacks->module_count; i-- > 0;)
        if (address >= stacks->segment->modules[i].start &&
            address < stacks->segment->modules[i].end)
            return psc_segment_module(stacks->segment, i, module);
    return false;
}

/* Only the C library's start-up code lies beyond, and its symbols are slow to read. */
static bool is_c_library(const struct psc_module *module)
{
    return strstr(module->path, "/libc.so") || strstr(module->path, "/libpthread.so");
}

struct psc_path psc_stacks_callers(struct psc_stacks *stacks, const struct psc_stack_sample *sample,
                                   const struct psc_place *site, uint64_t address)
{
    struct psc_path path = {0};
    struct psc_module module;
    uint64_t addresses[MAX_DEPTH];
    size_t first = 0;

    for (; psc_segment_module(stacks->segment, stacks->module_count, &module);
         stacks->module_count++)
        psc_unwinder_add_module(stacks->unwinder, module.path, module.bias, module.start,
                                module.end);
    size_t depth = psc_unwind(stacks->unwinder, sample, addresses, MAX_DEPTH);
    while (first < depth && addresses[first] != address)
        first++;
    for (size_t i = first;
         i < depth && find_module(stacks, addresses[i], &module) && !is_c_library(&module); i++) {
        struct psc_place frames[PSC_PATH_FRAMES + 1];
        size_t count =
            psc_places_frames(stacks->places, &module, addresses[i], frames, G_N_ELEMENTS(frames));
        /* After a tail call, the first address lies in the site's caller already. */
        size_t own = i == first && count > 0 && frames[0].function == site->function;
        for (size_t frame = own; frame < count && path.depth < PSC_PATH_FRAMES; frame++)
            path.frames[path.depth++] = frames[frame];
    }
    return path;
}

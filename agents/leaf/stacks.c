#include "agents/leaf/stacks.h"

enum {
    MAX_DEPTH = 32
};

struct psc_path psc_stack_callers(struct psc_space *space, struct psc_places *places,
                                  const struct psc_stack_sample *sample,
                                  const struct psc_place *site, uint64_t address)
{
    struct psc_path path = {0};
    struct psc_owned_frame stack[MAX_DEPTH];
    size_t depth = psc_space_unwind(space, sample, stack, MAX_DEPTH);
    size_t first = 0;

    while (first < depth && stack[first].address != address)
        first++;
    /* Only start-up code lies beyond the C library, and its symbols are slow to read. */
    for (size_t i = first; i < depth && stack[i].owner != PSC_OWNER_SYSTEM; i++) {
        struct psc_place frames[PSC_PATH_FRAMES + 1];
        size_t count =
            stack[i].owner == PSC_OWNER_OPENMP || stack[i].owner == PSC_OWNER_MONITOR
                ? 0
                : psc_places_frames(places, stack[i].frame, frames, G_N_ELEMENTS(frames));
        /* After a tail call, the first address lies in the site's caller already. */
        size_t own = i == first && count > 0 && frames[0].function == site->function;
        for (size_t frame = own; frame < count && path.depth < PSC_PATH_FRAMES; frame++)
            path.frames[path.depth++] = frames[frame];
    }
    return path;
}

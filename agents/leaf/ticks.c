#include "agents/leaf/ticks.h"

enum {
    READINGS = 8,
    FIRST_STRETCH_NS = 200000,
};

/* Of several tries, takes the one that was least interrupted. */
static void read_both(struct psc_tick_scale *scale)
{
    uint64_t narrowest = UINT64_MAX;

    for (int i = 0; i < READINGS; i++) {
        uint64_t before = psc_ticks(scale->use_tsc);
        int64_t ns = psc_now_ns();
        uint64_t width = psc_ticks(scale->use_tsc) - before;
        if (width < narrowest) {
            narrowest = width;
            scale->ticks = before + width / 2;
            scale->ns = ns;
        }
    }
}

void psc_tick_scale_init(struct psc_tick_scale *scale, bool use_tsc)
{
    *scale = (struct psc_tick_scale){.use_tsc = use_tsc};
    read_both(scale);
    scale->first_ticks = scale->ticks;
    scale->first_ns = scale->ns;
    nanosleep(&(struct timespec){.tv_nsec = FIRST_STRETCH_NS}, NULL);
    psc_tick_scale_update(scale);
}

void psc_tick_scale_update(struct psc_tick_scale *scale)
{
    read_both(scale);
    scale->ns_per_tick =
        (double)(scale->ns - scale->first_ns) / (double)(scale->ticks - scale->first_ticks);
}

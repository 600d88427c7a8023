#include "monitor/core/spin.h"

#include <sys/resource.h>

void psc_spin_read_processor_time(struct psc_spin *spin)
{
    struct timespec used = {0};
    struct rusage usage = {0};

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    getrusage(RUSAGE_THREAD, &usage);
    spin->checked = psc_now();
    spin->processor_ns = used.tv_sec * INT64_C(1000000000) + used.tv_nsec;
    spin->sleeps = usage.ru_nvcsw;
}

uint64_t psc_spin_after_long_gap(struct psc_spin *spin)
{
    struct psc_spin before = *spin;

    if (spin->streak > PSC_SPIN_LONG_LOOP) {
        psc_spin_read_processor_time(spin);
        uint64_t running = (uint64_t)(spin->processor_ns - before.processor_ns) *
                           psc_process.long_ticks / PSC_LONG_NS;
        int64_t away = (int64_t)(spin->checked - before.checked - running);
        if (spin->sleeps == before.sleeps && away > (int64_t)(spin->gap / 2))
            return (uint64_t)away < spin->gap ? (uint64_t)away : spin->gap;
    }
    spin->streak = 0;
    return 0;
}

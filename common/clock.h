/* The two clocks of a host: nanoseconds, and the cheaper ticks. Needs libc alone. */
#ifndef PSC_COMMON_CLOCK_H
#define PSC_COMMON_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* The raw clock is never slewed, so it stays a linear function of the ticks. */
static inline int64_t psc_now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* A time from another process, within bounds in which a few can be added without overflow. */
static inline int64_t psc_sane_time(int64_t ns)
{
    const int64_t bound = INT64_C(1) << 59;

    return ns > bound ? bound : ns < -bound ? -bound : ns;
}

/* The processor's time stamp counter if `use_tsc`, else nanoseconds. */
static inline uint64_t psc_ticks(bool use_tsc)
{
#ifdef __x86_64__
    if (__builtin_expect(use_tsc, true))
        return __builtin_ia32_rdtsc();
#endif
    (void)use_tsc;
    return (uint64_t)psc_now_ns();
}

#endif

/* GCC's critical sections and ordered regions, and the locks of any runtime. */
#include "monitor/openmp/gomp.h"

#define ENTRY(function, words, is_ours, code, cost)                                                \
    PSC_GOMP(function, words)                                                                      \
    {                                                                                              \
        struct psc_entry entry =                                                                   \
            (is_ours) ? psc_entry_begin(code, PSC_METRIC_##cost) : (struct psc_entry){0};          \
                                                                                                   \
        if (!entry.construct)                                                                      \
            return PSC_GOMP_NEXT(function, words, PSC_CALLER);                                     \
        uintptr_t result = PSC_GOMP_NEXT(function, words, PSC_CALLER);                             \
        psc_entry_end(entry);                                                                      \
        return result;                                                                             \
    }

#define IS_GOMP (psc_seat.member && psc_seat.source == PSC_FROM_GOMP)
#define HERE(directive) psc_code_of(PSC_CALLER, PSC_OMP_##directive)

ENTRY(GOMP_critical_start, 0, IS_GOMP, HERE(CRITICAL), OMP_CRITICAL)
ENTRY(GOMP_critical_name_start, 1, IS_GOMP, HERE(CRITICAL), OMP_CRITICAL)
ENTRY(GOMP_atomic_start, 0, IS_GOMP, HERE(ATOMIC), OMP_ATOMIC)
ENTRY(GOMP_ordered_start, 0, IS_GOMP, psc_seat.member->ordered = HERE(ORDERED), OMP_ORDERED)

ENTRY(omp_set_lock, 1, true, HERE(LOCK), OMP_LOCK)
ENTRY(omp_set_lock_, 1, true, HERE(LOCK), OMP_LOCK)
ENTRY(omp_set_nest_lock, 1, true, HERE(LOCK), OMP_LOCK)
ENTRY(omp_set_nest_lock_, 1, true, HERE(LOCK), OMP_LOCK)

/* A thread whose iterations have skipped the ordered region waits for its turn here. */
#define NEXT(function)                                                                             \
    ENTRY(function, 2, IS_GOMP,                                                                    \
          psc_seat.member->ordered ? psc_seat.member->ordered : HERE(ORDERED), OMP_ORDERED)

NEXT(GOMP_loop_ordered_static_next)
NEXT(GOMP_loop_ordered_dynamic_next)
NEXT(GOMP_loop_ordered_guided_next)
NEXT(GOMP_loop_ordered_runtime_next)
NEXT(GOMP_loop_ull_ordered_static_next)
NEXT(GOMP_loop_ull_ordered_dynamic_next)
NEXT(GOMP_loop_ull_ordered_guided_next)
NEXT(GOMP_loop_ull_ordered_runtime_next)

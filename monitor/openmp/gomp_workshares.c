/* GCC's barriers, loops, sections and singles. A static loop calls the runtime only for its
 * barrier, and `master` not at all. */
#include "monitor/openmp/gomp.h"

/* A barrier that was cancelled has not gathered the team. */
#define BARRIER(function, words, has_gathered)                                                     \
    PSC_GOMP(function, words)                                                                      \
    {                                                                                              \
        struct psc_member *member = psc_member_of_team(PSC_FROM_GOMP);                             \
                                                                                                   \
        if (!member)                                                                               \
            return PSC_GOMP_NEXT(function, words, PSC_CALLER);                                     \
        psc_member_arrive(member);                                                                 \
        uintptr_t result = PSC_GOMP_NEXT(function, words, PSC_CALLER);                             \
        leave_barrier(member, has_gathered, PSC_CALLER);                                           \
        return result;                                                                             \
    }

static inline void leave_barrier(struct psc_member *member, bool has_gathered, const void *caller)
{
    if (has_gathered)
        psc_team_depart(member, caller);
    else
        psc_member_resume(member);
}

BARRIER(GOMP_barrier, 0, true)
BARRIER(GOMP_loop_end, 0, true)
BARRIER(GOMP_sections_end, 0, true)
BARRIER(GOMP_single_copy_end, 1, true)
BARRIER(GOMP_barrier_cancel, 0, !(uint8_t)result)
BARRIER(GOMP_loop_end_cancel, 0, !(uint8_t)result)
BARRIER(GOMP_sections_end_cancel, 0, !(uint8_t)result)

/* Those that do not run the single wait here for its result. */
PSC_GOMP(GOMP_single_copy_start, 0)
{
    struct psc_member *member = psc_member_of_team(PSC_FROM_GOMP);

    if (member)
        psc_member_arrive(member);
    uintptr_t result = PSC_GOMP_NEXT(GOMP_single_copy_start, 0, PSC_CALLER);
    if (member)
        leave_barrier(member, result, PSC_CALLER);
    if (member && !result)
        psc_member_open_now(member, psc_code_of(PSC_CALLER, PSC_OMP_SINGLE), 0);
    return result;
}

/* After the call, the thread is in the construct with this code; in none if it is 0. */
#define OPENING(function, words, code, sections)                                                   \
    PSC_GOMP(function, words)                                                                      \
    {                                                                                              \
        uintptr_t result = PSC_GOMP_NEXT(function, words, PSC_CALLER);                             \
        struct psc_member *member = psc_member_of_team(PSC_FROM_GOMP);                             \
                                                                                                   \
        if (member)                                                                                \
            psc_member_open(member, code, sections);                                               \
        return result;                                                                             \
    }

OPENING(GOMP_single_start, 0, (uint8_t)result ? psc_code_of(PSC_CALLER, PSC_OMP_SINGLE) : 0, 0)
OPENING(GOMP_sections_start, 1, psc_code_of(PSC_CALLER, PSC_OMP_SECTIONS), (unsigned)a1)
OPENING(GOMP_sections2_start, 3, psc_code_of(PSC_CALLER, PSC_OMP_SECTIONS), (unsigned)a1)
OPENING(GOMP_sections_end_nowait, 0, 0, 0)
OPENING(GOMP_loop_end_nowait, 0, 0, 0)

/* Each also for iteration counts of unsigned long long, which takes one more argument. */
#define LOOP(name, words, ull_words)                                                               \
    OPENING(GOMP_loop_##name, words, psc_code_of(PSC_CALLER, PSC_OMP_FOR), 0)                      \
    OPENING(GOMP_loop_ull_##name, ull_words, psc_code_of(PSC_CALLER, PSC_OMP_FOR), 0)

LOOP(static_start, 6, 7)
LOOP(dynamic_start, 6, 7)
LOOP(guided_start, 6, 7)
LOOP(nonmonotonic_dynamic_start, 6, 7)
LOOP(nonmonotonic_guided_start, 6, 7)
LOOP(ordered_static_start, 6, 7)
LOOP(ordered_dynamic_start, 6, 7)
LOOP(ordered_guided_start, 6, 7)
LOOP(runtime_start, 5, 6)
LOOP(nonmonotonic_runtime_start, 5, 6)
LOOP(maybe_nonmonotonic_runtime_start, 5, 6)
LOOP(ordered_runtime_start, 5, 6)
LOOP(start, 9, 10)
LOOP(ordered_start, 9, 10)

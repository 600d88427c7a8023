/* GCC's tasks. The runtime reads and writes a task's data, so that cannot carry the outlined
 * function for us. Instead each such function gets a stand-in of its own, from a fixed set. */
#include "monitor/openmp/gomp.h"

enum {
    STAND_IN_BITS = 10,
    STAND_INS = 1 << STAND_IN_BITS,
};

static _Atomic uintptr_t bodies[STAND_INS];

static PSC_PLAIN void run_task(void *data, unsigned index)
{
    uintptr_t body = atomic_load_explicit(&bodies[index], memory_order_relaxed);
    psc_code code = psc_code_as(body | PSC_CODE_ENTRY, PSC_OMP_TASK);
    struct psc_member *member = psc_member_of_team(PSC_FROM_GOMP);
    uint64_t interrupted = member ? psc_member_switch_at(member, code, psc_now_in_order()) : 0;

    ((void (*)(void *))body)(data);
    if (member) {
        psc_member_switch(member, interrupted);
        psc_member_count_task(member, code);
    }
}

/* The numbers up to STAND_INS, in octal. */
#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define EIGHTS(X, n)                                                                               \
    EIGHT(X, n##0)                                                                                 \
    EIGHT(X, n##1)                                                                                 \
    EIGHT(X, n##2) EIGHT(X, n##3) EIGHT(X, n##4) EIGHT(X, n##5) EIGHT(X, n##6) EIGHT(X, n##7)
#define HALF(X, n)                                                                                 \
    EIGHTS(X, n##0)                                                                                \
    EIGHTS(X, n##1)                                                                                \
    EIGHTS(X, n##2) EIGHTS(X, n##3) EIGHTS(X, n##4) EIGHTS(X, n##5) EIGHTS(X, n##6) EIGHTS(X, n##7)
#define EACH_STAND_IN(X) HALF(X, 00) HALF(X, 01)

#define DEFINE(index)                                                                              \
    static void stand_in_##index(void *data)                                                       \
    {                                                                                              \
        run_task(data, index);                                                                     \
    }
EACH_STAND_IN(DEFINE)

/* A switch needs no table of addresses, which every process would have to relocate. */
static uintptr_t stand_in(unsigned index)
{
#define CASE(index)                                                                                \
    case index:                                                                                    \
        return (uintptr_t)stand_in_##index;
    switch (index) {
        EACH_STAND_IN(CASE)
    default:
        return 0;
    }
}

static uintptr_t stand_in_for(uintptr_t body)
{
    unsigned home = (unsigned)psc_spread(body, STAND_IN_BITS);
    struct psc_segment *segment = psc_process.segment;

    for (unsigned step = 0; step < STAND_INS; step++) {
        unsigned index = (home + step) % STAND_INS;
        uintptr_t holder = bodies[index];
        if (holder == body ||
            (!holder &&
             (atomic_compare_exchange_strong(&bodies[index], &holder, body) || holder == body)))
            return stand_in(index);
    }
    if (segment)
        segment->uncounted_calls++;
    return body;
}

#define PAUSE(function, words, caller, preparation)                                                \
    PSC_GOMP(function, words)                                                                      \
    {                                                                                              \
        struct psc_member *member = psc_member_of_team(PSC_FROM_GOMP);                             \
        const void *from = caller;                                                                 \
                                                                                                   \
        if (!member)                                                                               \
            return PSC_GOMP_NEXT(function, words, from);                                           \
        psc_member_pause(member);                                                                  \
        preparation;                                                                               \
        uintptr_t result = PSC_GOMP_NEXT(function, words, from);                                   \
        psc_member_resume(member);                                                                 \
        return result;                                                                             \
    }

PAUSE(GOMP_task, 10, (const void *)a1, a1 = stand_in_for(a1))
PAUSE(GOMP_taskloop, 11, (const void *)a1, a1 = stand_in_for(a1))
PAUSE(GOMP_taskloop_ull, 11, (const void *)a1, a1 = stand_in_for(a1))
PAUSE(GOMP_taskwait, 0, PSC_CALLER, )
PAUSE(GOMP_taskwait_depend, 1, PSC_CALLER, )
PAUSE(GOMP_taskgroup_end, 0, PSC_CALLER, )

/* This process as a member of a run: its segment, its clock, and how it joins. */
#ifndef PSC_MONITOR_CORE_PROCESS_H
#define PSC_MONITOR_CORE_PROCESS_H

#include "common/clock.h"
#include "monitor/core/guest.h"
#include "proto/join.h"
#include "proto/segment.h"

/* Wrappers have no context but this. */
struct psc_process {
    struct psc_segment *segment; /* NULL while nothing is measured */
    bool has_joined;
    bool has_mpi; /* MPI calls are measured */
    bool use_tsc;
    uint8_t context;      /* the innermost phase or user region */
    uint64_t context_key; /* keeps its slots apart from those of others */
    struct psc_wishes wishes;
    uint64_t started;
    uint64_t clock_ticks;             /* that reading the clock adds to what is timed */
    uint64_t short_ticks, long_ticks; /* where the strata begin */
    uint64_t spin_ticks;              /* a shorter gap between two polls holds no work */
};
PSC_SHARED struct psc_process psc_process;

static inline uint64_t psc_now(void)
{
    return psc_ticks(psc_process.use_tsc);
}

/* Slower, but after the cache misses that are still under way, which belong to what came before. */
static inline uint64_t psc_now_in_order(void)
{
#ifdef __x86_64__
    __builtin_ia32_lfence();
#endif
    return psc_now();
}

/* Chooses the clock, the first time. False if no run is there to join. */
bool psc_process_prepare(void);

/* Hands the segment to the host's agent, and starts measuring. Keeps no descriptor and expects
 * no answer. If `join` names a problem, or one arises, the agent learns of that instead. */
bool psc_process_join(struct psc_join *join);

/* For an event outside MPI: starts measuring, unless that is over. The process joins as a job of
 * its own, but only after a while if MPI_Init is likely to come. Returns whether it is measured. */
bool psc_process_start_alone(void);

/* The same, and cheap once the process has joined. */
static inline bool psc_process_is_measured(void)
{
    return psc_process.has_joined || psc_process_start_alone();
}

/* Stops measuring, and waits for a bounded time until the results are safe: a batch system may
 * kill the agent the moment that its ranks exit. */
void psc_process_leave(uint64_t when);

#endif

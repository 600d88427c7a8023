/* Properties of the run as a whole. */
#include "properties/tables.h"

#define LAUNCH_CHECK                                                                               \
    .cost = PSC_METRIC_QUEUED_TIME, .is_derived = true,                                            \
    .evidence = PSC_METRIC_BIT(THREADS) | PSC_METRIC_BIT(ALLOWED_CPUS) |                           \
                PSC_METRIC_BIT(HOST_THREADS) | PSC_METRIC_BIT(HOST_CPUS)

const struct psc_property psc_run_properties[] = {
    {.key = "Hang",
     .cost = PSC_METRIC_STUCK_TIME,
     .is_state = true,
     .is_derived = true,
     PSC_LABELS(
         {NULL, "1000-9", "No MPI communication completes",
          "Look at what the awaited ranks are doing. If they are in MPI too, the calls do not "
          "match: compare their order, peers, tags and communicators. If not, attach a "
          "debugger to one of them."})},

    {.key = "Oversubscribed",
     LAUNCH_CHECK,
     PSC_LABELS({NULL, "1000-11", "More ranks and threads than processors",
                 "They take turns, and wait for each other meanwhile, which distorts the other "
                 "findings. Start fewer ranks on each host, lower OMP_NUM_THREADS, or ask for more "
                 "processors."})},

    {.key = "SharedCore",
     LAUNCH_CHECK,
     PSC_LABELS({NULL, "1000-12", "Threads or ranks are bound to the same core",
                 "The host has enough processors, but the binding keeps them from being used. Give "
                 "each rank a core for each thread: mpirun --map-by slot:PE=N (Open MPI), -bind-to "
                 "core:N (MPICH) or srun -c N. Check OMP_PLACES and taskset too."})},

    {0},
};

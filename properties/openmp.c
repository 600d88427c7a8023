/* The OpenMP family. Names and ids below 1000 are those of Periscope. */
#include "properties/tables.h"

#define COST(metric, more)                                                                         \
    .cost = PSC_METRIC_OMP_##metric, .evidence = PSC_METRIC_BIT(EXECUTIONS) | (more)

/* Threads wait at a barrier for the one with the most work. Samples show what that is. */
#define IMBALANCE(metric, more)                                                                    \
    COST(metric, PSC_METRIC_BIT(WORK_TIME) | (more)), .needs_samples = true

#define TASKS (PSC_METRIC_BIT(TASKS) | PSC_METRIC_BIT(TASK_TIME))

static const char takes_turns[] =
    "The late thread changes from one execution to the next: the work moves, or threads are slowed "
    "down by memory traffic or by other processes. Give each thread a core of its own; a dynamic "
    "schedule or fewer barriers even out the rest.";

const struct psc_property psc_openmp_properties[] = {
    {.key = "OmpStartupShutdown",
     COST(OVERHEAD, 0),
     PSC_LABELS({"barrier", "30-0", "Parallel Region Startup and Shutdown overhead: barriers",
                 "The time goes into the barrier itself, as there is little work between two of "
                 "them. Merge loops, or add nowait where the next step does not need the result."},
                {"for", "30-0", "Parallel Region Startup and Shutdown overhead",
                 "The loop does too little for what it costs to gather its threads. Parallelise an "
                 "outer loop, merge loops, or add an if clause for small sizes."},
                {NULL, "30-0", "Parallel Region Startup and Shutdown overhead",
                 "The region does too little for what it costs to start and end. Parallelise an "
                 "outer loop, merge neighbouring regions, or add an if clause for small sizes. If "
                 "threads have cores of their own and sleep between regions, "
                 "try OMP_WAIT_POLICY=active."})},

    {.key = "OmpImbalanceRegion",
     IMBALANCE(REGION, 0),
     .advice_if_all_late = takes_turns,
     PSC_LABELS({NULL, "44-0", "Load Imbalance in parallel region",
                 "Threads wait at the end of the region for the late ones. Divide the work by its "
                 "cost; if it is a loop, try schedule(dynamic) or schedule(static,1)."})},

    {.key = "OmpImbalanceLoop",
     IMBALANCE(LOOP, 0),
     .advice_if_all_late = takes_turns,
     PSC_LABELS(
         {NULL, "45-0", "Load Imbalance in parallel loop",
          "Some threads get dearer iterations. Use schedule(dynamic) with smaller chunks, "
          "schedule(static,1) if the cost changes steadily, or collapse if there are few."})},

    {.key = "OmpImbalanceBarrier",
     IMBALANCE(BARRIER, 0),
     .advice_if_all_late = takes_turns,
     PSC_LABELS({NULL, "38-0", "Imbalance in OMP explicit Barrier Region",
                 "Threads wait here for the late ones. Even out the work before the barrier, or "
                 "remove it if nothing depends on it. If it ends a loop, try schedule(dynamic)."})},

    {.key = "OmpTooFewSections",
     IMBALANCE(FEW_SECTIONS, PSC_METRIC_BIT(SECTIONS)),
     PSC_LABELS({NULL, "41-0", "Load Imbalance due to not enough sections in SECTIONS region",
                 "Some threads get no section. Split the work into at least as many sections as "
                 "there are threads, or into tasks."})},

    {.key = "OmpUnevenSections",
     IMBALANCE(UNEVEN_SECTIONS, PSC_METRIC_BIT(SECTIONS)),
     PSC_LABELS({NULL, "42-0", "Load Imbalance due to uneven sections in SECTIONS region",
                 "Split the longest section, or put it first, so that the short ones fill the "
                 "time beside it."})},

    {.key = "OmpSequentialMaster",
     IMBALANCE(MASTER, 0),
     PSC_LABELS({NULL, "27-0", "Sequential Computation in MASTER region Overhead",
                 "Only thread 0 works, while the others wait at the next barrier. Share this work "
                 "out, or give the others something to do meanwhile, as with a dynamic loop."})},

    {.key = "OmpSequentialSingle",
     IMBALANCE(SINGLE, 0),
     PSC_LABELS({NULL, "26-0", "Sequential computation in SINGLE region Overhead",
                 "One thread works while the others wait. Share this work out with a loop or "
                 "tasks, or add "
                 "nowait and let the others go on with work that does not need its result."})},

    {.key = "OmpSequentialOrdered",
     COST(ORDERED, 0),
     PSC_LABELS({NULL, "28-0", "Sequential Computation in ORDERED loop overhead",
                 "Threads wait for their turn. Move all that needs no order out of the ordered "
                 "block and use small chunks, or store the results and use them in order later."})},

    {.key = "OmpCritical",
     COST(CRITICAL, 0),
     PSC_LABELS(
         {NULL, "24-0", "Critical section overhead",
          "Threads wait to get in. Move work out of the critical section, let each thread "
          "collect its own result and merge once, and give unrelated sections other names."})},

    {.key = "OmpLock",
     COST(LOCK, 0),
     PSC_LABELS({NULL, "1000-13", "Threads wait for an OpenMP lock",
                 "Hold the lock for less time, take it less often, or split it into several that "
                 "each guard a part of the data."})},

    {.key = "OmpFrequentAtomic",
     .cost = PSC_METRIC_OMP_ATOMIC,
     .evidence = PSC_METRIC_BIT(SAMPLES),
     .doubt = PSC_METRIC_BIT(SAMPLE_ERROR),
     .needs_samples = true,
     PSC_LABELS({NULL, "40-0", "Frequent Atomic Overhead",
                 "Each atomic update takes the cache line from the other threads. Use a reduction, "
                 "or sum up privately and update once."})},

    {.key = "OmpTaskTooFine",
     COST(FINE_TASKS, TASKS),
     PSC_LABELS({NULL, "1000-14", "OpenMP tasks are too small",
                 "Making and scheduling a task costs too much beside its work. Give each task 50 "
                 "microseconds or more: stop the recursion earlier, or raise the grainsize."})},

    {.key = "OmpTaskImbalance",
     IMBALANCE(UNEVEN_TASKS, TASKS),
     PSC_LABELS({NULL, "1000-15", "Threads are idle while few OpenMP tasks run",
                 "Split the longest tasks, create them first, and drop dependences and taskwaits "
                 "that are not needed."})},

    {.key = "OmpSerialCode",
     COST(SERIAL, 0),
     .needs_samples = true,
     PSC_LABELS(
         {NULL, "20-0", "Sequential Computation outside parallel regions",
          "All threads but the first are idle here. Parallelise or shorten this code; or use "
          "fewer threads, and more ranks if the program has MPI."})},

    {0},
};

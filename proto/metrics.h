/* The metrics of one place on one rank: what properties are evaluated on. */
#ifndef PSC_PROTO_METRICS_H
#define PSC_PROTO_METRICS_H

#include <stdbool.h>

/* Each with its name in a finding's evidence. All of them add up over places. */
#define PSC_METRICS(X)                                                                             \
    X(CALLS, "calls")                                                                              \
    X(BYTES, "bytes")                                                                              \
    X(MPI_TIME, "mpi_seconds")                                                                     \
    X(LATE_SENDER, "late_sender_seconds")                                                          \
    X(LATE_RECEIVER, "late_receiver_seconds")                                                      \
    X(LATE_ROOT, "late_root_seconds")                                                              \
    X(LATE_AT_ROOT, "late_process_seconds")                                                        \
    X(WAIT_NXN, "wait_at_nxn_seconds")                                                             \
    X(WAIT_BARRIER, "wait_at_barrier_seconds")                                                     \
    X(WAIT_SCAN, "wait_at_scan_seconds")                                                           \
    X(RMA_WAIT, "rma_wait_seconds")                                                                \
    X(IO_TIME, "io_seconds")                                                                       \
    X(POLL_TIME, "polling_seconds")                                                                \
    X(SMALL_TIME, "small_message_seconds")                                                         \
    X(LARGE_TIME, "large_message_seconds")                                                         \
    X(OMP_OVERHEAD, "fork_and_join_seconds")                                                       \
    X(OMP_REGION, "region_wait_seconds")                                                           \
    X(OMP_LOOP, "loop_wait_seconds")                                                               \
    X(OMP_BARRIER, "barrier_wait_seconds")                                                         \
    X(OMP_FEW_SECTIONS, "idle_sections_seconds")                                                   \
    X(OMP_UNEVEN_SECTIONS, "sections_wait_seconds")                                                \
    X(OMP_MASTER, "master_wait_seconds")                                                           \
    X(OMP_SINGLE, "single_wait_seconds")                                                           \
    X(OMP_ORDERED, "ordered_wait_seconds")                                                         \
    X(OMP_CRITICAL, "critical_wait_seconds")                                                       \
    X(OMP_LOCK, "lock_wait_seconds")                                                               \
    X(OMP_ATOMIC, "atomic_seconds")                                                                \
    X(OMP_FINE_TASKS, "task_overhead_seconds")                                                     \
    X(OMP_UNEVEN_TASKS, "task_wait_seconds")                                                       \
    X(OMP_SERIAL, "serial_seconds")                                                                \
    X(EXECUTIONS, "executions")                                                                    \
    X(WORK_TIME, "work_seconds")                                                                   \
    X(TASKS, "tasks")                                                                              \
    X(TASK_TIME, "task_seconds")                                                                   \
    X(SECTIONS, "sections")                                                                        \
    X(SAMPLES, "samples")                                                                          \
    X(SAMPLE_ERROR, "sample_error_seconds")                                                        \
    X(GAIN, "gain_seconds")                                                                        \
    X(BALANCED_GAIN, "balanced_gain_seconds")                                                      \
    X(QUEUED_TIME, "run_queue_seconds")                                                            \
    X(THREADS, "threads")                                                                          \
    X(HOST_THREADS, "threads_on_host")                                                             \
    X(ALLOWED_CPUS, "allowed_cpus")                                                                \
    X(HOST_CPUS, "cpus_on_host")                                                                   \
    X(STUCK_TIME, "stuck_seconds")                                                                 \
    X(STUCK_ON_ALL, "stuck_on_all_members")                                                        \
    X(WAITS, "waiting_calls")                                                                      \
    X(FAILED_POLLS, "failed_polls")                                                                \
    X(MESSAGES, "messages")                                                                        \
    X(MESSAGE_BYTES, "message_bytes")                                                              \
    X(UNCLASSIFIED, "unclassified_seconds")                                                        \
    X(OTHER_THREADS, "further_threads_seconds")                                                    \
    X(WAIT_ERROR, "wait_error_seconds")                                                            \
    X(SIZE_ERROR, "size_error_seconds")

enum psc_metric {
#define PSC_METRIC_ENUM(id, name) PSC_METRIC_##id,
    PSC_METRICS(PSC_METRIC_ENUM)
#undef PSC_METRIC_ENUM
    PSC_METRIC_COUNT
};

struct psc_metrics {
    double value[PSC_METRIC_COUNT];
};

/* Whether a metric is the cost of an OpenMP property. */
static inline bool psc_is_openmp_cost(unsigned metric)
{
    return metric >= PSC_METRIC_OMP_OVERHEAD && metric <= PSC_METRIC_OMP_SERIAL;
}

/* Whether it is time for which a rank may have waited for another. */
static inline bool psc_is_wait(unsigned metric)
{
    return metric >= PSC_METRIC_LATE_SENDER && metric <= PSC_METRIC_RMA_WAIT;
}

const char *psc_metric_name(enum psc_metric metric);
bool psc_metric_is_time(enum psc_metric metric);
void psc_metrics_add(struct psc_metrics *sum, const struct psc_metrics *part);

#endif

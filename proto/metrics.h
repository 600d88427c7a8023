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

const char *psc_metric_name(enum psc_metric metric);
bool psc_metric_is_time(enum psc_metric metric);
void psc_metrics_add(struct psc_metrics *sum, const struct psc_metrics *part);

#endif

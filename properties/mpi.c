/* The MPI family. Names and ids below 1000 are those of Periscope 1.5. */
#include "properties/tables.h"

#define BASICS (PSC_METRIC_BIT(CALLS) | PSC_METRIC_BIT(OTHER_THREADS) | PSC_METRIC_BIT(MPI_TIME))
#define SIZES (PSC_METRIC_BIT(MESSAGES) | PSC_METRIC_BIT(MESSAGE_BYTES))

/* Time spent waiting for another rank, found by matching the two sides. */
#define WAIT(metric)                                                                               \
    .refines = "MpiTime", .cost = PSC_METRIC_##metric, .needs_samples = true,                      \
    .evidence = BASICS | PSC_METRIC_BIT(WAITS) | PSC_METRIC_BIT(UNCLASSIFIED),                     \
    .doubt =                                                                                       \
        PSC_METRIC_BIT(UNCLASSIFIED) | PSC_METRIC_BIT(WAIT_ERROR) | PSC_METRIC_BIT(OTHER_THREADS)

/* Time that is left when the waits are taken out, by message size. */
#define TRANSFER(metric)                                                                           \
    .refines = "MpiTime", .cost = PSC_METRIC_##metric, .evidence = BASICS | SIZES,                 \
    .needs_sizes = true,                                                                           \
    .doubt =                                                                                       \
        PSC_METRIC_BIT(UNCLASSIFIED) | PSC_METRIC_BIT(WAIT_ERROR) | PSC_METRIC_BIT(SIZE_ERROR)

static const char late_takers[] =
    "The data cannot be handed over until the late ranks arrive. Give them less work before this "
    "call, or use its non-blocking form and do other work before you wait.";

const struct psc_property psc_mpi_properties[] = {
    {.key = "MpiTime",
     .cost = PSC_METRIC_MPI_TIME,
     .evidence = BASICS | SIZES | PSC_METRIC_BIT(UNCLASSIFIED),
     PSC_LABELS({NULL, "7-172", "Excessive MPI communication time",
                 "Communicate less often or less data, or start the transfer early with a "
                 "non-blocking call and compute meanwhile. If each rank has little work, use fewer "
                 "ranks."})},

    {.key = "LateSender",
     WAIT(LATE_SENDER),
     PSC_LABELS(
         {"wait", "7-179", "Excessive MPI time in receive due to late sender",
          "The message is sent after this rank starts to wait for it. Give the late ranks less "
          "work or let them send earlier, or move work that does not need the message in "
          "front of this wait."},
         {NULL, "7-179", "Excessive MPI time in receive due to late sender",
          "The message is sent after this rank starts to wait for it. Give the late ranks less "
          "work or let them send earlier, or receive with MPI_Irecv and do other work before "
          "you wait."})},

    {.key = "LateReceiver",
     WAIT(LATE_RECEIVER),
     PSC_LABELS(
         {"bcast", "1000-1", "Excessive MPI time in send due to late receiver", late_takers},
         {"scatter", "1000-1", "Excessive MPI time in send due to late receiver", late_takers},
         {"gather", "1000-1", "Excessive MPI time in send due to late receiver", late_takers},
         {"reduce", "1000-1", "Excessive MPI time in send due to late receiver", late_takers},
         {NULL, "1000-1", "Excessive MPI time in send due to late receiver",
          "The send cannot finish until the receive is posted. Post it earlier on the late "
          "ranks with MPI_Irecv, or send with MPI_Isend and do other work before you wait."})},

    {.key = "LateRoot",
     WAIT(LATE_ROOT),
     PSC_LABELS({"bcast", "7-181", "Excessive MPI time due to late root in broadcast", NULL},
                {"scatter", "7-183", "Excessive MPI time due to late root in scatter", NULL},
                {NULL, "1000-2", "Excessive MPI time due to late root",
                 "The root arrives after the others. Share out or shorten what only the root does "
                 "before this call, or move that work behind it."})},

    {.key = "LateProcessAtRoot",
     WAIT(LATE_AT_ROOT),
     PSC_LABELS(
         {"gather", "7-185", "Excessive MPI time in root due to late process in gather", NULL},
         {"reduce", "7-186", "Excessive MPI time in root due to late process in reduce", NULL},
         {NULL, "1000-3", "Excessive MPI time in root due to late process",
          "The root waits for the last contribution. Move work from the late ranks to the "
          "root, or use the non-blocking form and collect the result later."})},

    {.key = "WaitAtNxN",
     WAIT(WAIT_NXN),
     PSC_LABELS({"allreduce", "7-187", "Excessive MPI time due to late process in allreduce", NULL},
                {"allgather", "7-188", "Excessive MPI time due to late process in allgather", NULL},
                {"alltoall", "7-189", "Excessive MPI time due to late process in alltoall", NULL},
                {NULL, "1000-4", "Excessive MPI time due to late process in a collective call",
                 "Every rank waits here for the last one. Even out the work before this call by "
                 "giving the late ranks less, or make the call less often."})},

    {.key = "WaitAtBarrier",
     WAIT(WAIT_BARRIER),
     PSC_LABELS(
         {NULL, "7-190", "Excessive MPI time due to late process in barrier",
          "Even out the work before the barrier by giving the late ranks less. If the result "
          "does not depend on the barrier, remove it."})},

    {.key = "WaitAtScan",
     WAIT(WAIT_SCAN),
     PSC_LABELS({NULL, "1000-5", "Excessive MPI time due to late process in scan",
                 "A scan waits for all lower ranks. Give the late ranks less work, or give the "
                 "heavier parts to the highest ranks."})},

    {.key = "SmallMessages",
     TRANSFER(SMALL_TIME),
     PSC_LABELS(
         {"reduce", "7-284-S", "Excessive MPI time due to many small messages",
          "The time goes into latency, not data. Reduce several values in one call, or reduce "
          "less often."},
         {NULL, "7-284-S", "Excessive MPI time due to many small messages",
          "The time goes into latency, not data. Pack what goes to the same rank into fewer, "
          "larger messages."})},

    {.key = "LargeMessages",
     TRANSFER(LARGE_TIME),
     PSC_LABELS({NULL, "7-284-L", "Excessive MPI time due to many large messages",
                 "The time goes into moving data. Send only what has changed or is needed, use a "
                 "smaller type, or overlap the transfer with computation. It may stall while the "
                 "partner makes no MPI call."})},

    {.key = "MpiPolling",
     .refines = "MpiTime",
     .cost = PSC_METRIC_POLL_TIME,
     .evidence = BASICS | PSC_METRIC_BIT(FAILED_POLLS),
     PSC_LABELS({NULL, "1000-6", "Excessive MPI time due to polling",
                 "These tests find nothing. Do more work between two of them. If there is none to "
                 "do, the rank is waiting: let its partner send earlier, and use MPI_Wait or "
                 "MPI_Probe, for which psc names the late rank."})},

    {.key = "MpiIo",
     .refines = "MpiTime",
     .cost = PSC_METRIC_IO_TIME,
     .evidence = BASICS | PSC_METRIC_BIT(BYTES),
     PSC_LABELS(
         {"sync", "1000-7", "Excessive MPI time in file I/O",
          "Each MPI_File_sync waits for the storage device. Sync only where the data must be "
          "safe, such as after a whole checkpoint."},
         {NULL, "1000-7", "Excessive MPI time in file I/O",
          "Read and write less often and in larger, contiguous pieces, keep the file open, and "
          "let all ranks take part with the collective (_all) calls."})},

    {.key = "RmaWait",
     WAIT(RMA_WAIT),
     PSC_LABELS(
         {"fence", "1000-8", "Excessive MPI time in one-sided synchronisation",
          "A fence waits for every rank of the window. Give the late ranks less work, or "
          "synchronise only with the ranks whose data you need."},
         {NULL, "1000-8", "Excessive MPI time in one-sided synchronisation",
          "Keep epochs short and compute outside them, open them early on the target, prefer "
          "shared locks, and complete several transfers with one call."})},

    {.key = "LoadImbalance",
     .is_derived = true,
     PSC_LABELS({NULL, "1000-10", "Load imbalance between ranks",
                 "The other ranks wait while the late ones do this work. Share it out evenly, for "
                 "example by dividing the data by its cost, or make this function faster."})},

    {0},
};

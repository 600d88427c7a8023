#include "agents/leaf/totals.h"

#include <math.h>

static void add_slot(struct psc_merged_call *call, const struct psc_rank *rank, guint index)
{
    struct psc_counters counters = psc_rank_counters(rank, index);
    size_t row = MIN(g_array_index(rank->slots, struct psc_rank_slot, index).thread,
                     PSC_MAX_THREAD_ROWS - 1);
    double columns[PSC_THREAD_COLUMNS] = {counters.count, counters.bytes,
                                          round(counters.seconds * PSC_BILLION)};

    psc_sums_add(call->threads, row * PSC_THREAD_COLUMNS, columns, PSC_THREAD_COLUMNS);
    for (size_t i = 0; counters.has_sizes && i < PSC_SIZE_CLASSES; i++)
        psc_sums_add(
            call->sizes, 2 * i,
            (double[]){counters.size_counts[i], round(counters.size_seconds[i] * PSC_BILLION)}, 2);
}

static void add_remarks(struct psc_summary *summary, const struct psc_rank *rank)
{
    const struct psc_segment *segment = rank->segment;

    if (rank->threads.problem)
        psc_summary_remark(summary,
                           "No samples were taken%s: %s. Without them, psc cannot name the code "
                           "that causes a wait, nor find frequent atomics.",
                           rank->history.moments->len ? " of some threads" : "",
                           rank->threads.problem);
    else if (rank->threads.restless_seconds > psc_rank_life(rank) / 4)
        psc_summary_remark(summary,
                           "Sampling was paused while threads were switched thousands of "
                           "times a second, which it would slow down. Causes may be missing.");
    else if (segment->serial.threads > 1 && !psc_symbols_can_decode())
        psc_summary_remark(summary, "This psc cannot decode instructions, so it has not looked "
                                    "for frequent atomics.");
    if (segment->ompt_taken)
        psc_summary_remark(summary, "Another tool uses the OpenMP tools interface, so OpenMP was "
                                    "measured only in code that GCC has compiled.");
    if (rank->ended && !segment->serial.since)
        psc_summary_remark(summary, "The program ended inside an OpenMP region. What its threads "
                                    "lost since their last barrier is not known.");
    if (segment->ignored_marks)
        psc_summary_remark(summary,
                           "Some marks were ignored: an end had no beginning, or there were "
                           "more than %d phases and user regions.",
                           PSC_MAX_CONTEXTS - 1);
    if (!rank->has_mpi && segment->serial.threads < 2 && !segment->ompt_taken)
        psc_summary_remark(summary, "No OpenMP region ran with more than one thread.");
}

void psc_summary_add_rank(struct psc_summary *summary, const struct psc_rank *rank)
{
    for (guint i = 0; i < rank->profiles->len; i++) {
        const struct psc_profile *profile = rank->profiles->pdata[i];
        struct psc_merged_call *call = psc_is_openmp_cost(profile->cost)
                                           ? NULL
                                           : psc_summary_call(summary, profile->site.place);
        if (!call)
            continue;
        call->unclassified_ns +=
            round(profile->site.metrics.value[PSC_METRIC_UNCLASSIFIED] * PSC_BILLION);
        call->stack_samples += profile->stack_samples;
        for (guint slot = 0; slot < profile->slots->len; slot++)
            add_slot(call, rank, g_array_index(profile->slots, guint, slot));
    }
    if (!rank->finalized)
        psc_rankset_add(summary->ranks[PSC_RANKS_UNFINALIZED], rank->number);
    summary->totals[PSC_TOTAL_DROPPED_RECORDS] += (double)rank->segment->ring.dropped;
    summary->totals[PSC_TOTAL_UNCOUNTED_CALLS] += (double)rank->segment->uncounted_calls;
    summary->totals[PSC_TOTAL_WITHOUT_MPI] += !rank->has_mpi;
    summary->totals[PSC_TOTAL_SUPERSEDED] += !rank->has_mpi && rank->segment->superseded;
    summary->totals[PSC_TOTAL_UNSEEN] +=
        !rank->has_mpi && rank->segment->ompt_taken && !rank->constructs->len;
    summary->threads = MAX(summary->threads, MIN(rank->segment->serial.threads, PSC_MAX_TEAM));
    add_remarks(summary, rank);
}

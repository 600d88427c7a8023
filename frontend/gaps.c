#include "frontend/gaps.h"

enum {
    MAX_LIST_CHARACTERS = 60
};

/* Above this share of the time in MPI, the user should know that waits may have gone unseen. */
static const double notable_unclassified_share = 0.2;
static const double notable_share = 0.1;
static const double usual_ending_ns = 0.3 * PSC_BILLION; /* of MPI_Finalize, at most */

static char *name_ranks(const struct psc_rankset *ranks)
{
    g_autofree char *list = psc_rankset_format(ranks);
    int count = psc_rankset_count(ranks);

    if (strlen(list) > MAX_LIST_CHARACTERS)
        return g_strdup_printf("%d ranks", count);
    return g_strdup_printf("%s %s", count == 1 ? "rank" : "ranks", list);
}

static void note_ranks(struct psc_report *report, const struct psc_rankset *ranks,
                       const char *before, const char *after)
{
    if (psc_rankset_count(ranks) == 0)
        return;
    g_autofree char *names = name_ranks(ranks);
    psc_report_note(report, "%s %s%s", before, names, after);
    report->run.complete = false;
}

static void add_ranks(struct psc_report *report, const struct psc_summary *summary, int job_size,
                      bool ended)
{
    g_autoptr(psc_rankset) unseen = psc_rankset_create();
    g_autoptr(psc_rankset) lost = psc_rankset_create();
    g_autoptr(psc_rankset) unfinished = psc_rankset_create();

    psc_rankset_add_all(lost, summary->ranks[ended ? PSC_RANKS_SEEN : PSC_RANKS_LOST]);
    psc_rankset_remove_all(lost, summary->ranks[PSC_RANKS_FINAL]);
    if (ended) {
        psc_rankset_add_range(unseen, (struct psc_range){0, job_size - 1, 1});
        psc_rankset_remove_all(unseen, summary->ranks[PSC_RANKS_SEEN]);
        psc_rankset_add_all(unfinished, summary->ranks[PSC_RANKS_UNFINALIZED]);
        psc_rankset_remove_all(unfinished, lost);
    }
    if (summary->totals[PSC_TOTAL_WITHOUT_MPI] == 0) {
        note_ranks(report, unfinished, "MPI_Finalize was not completed on",
                   ": the figures cover the time until the end.");
    } else if (psc_rankset_count(unfinished) > 0) {
        psc_report_note(report, "A process ended without calling exit: the figures cover the time "
                                "until then.");
        report->run.complete = false;
    }
    note_ranks(report, lost, "The agent of", " was lost: the figures stop at its last word.");
    note_ranks(report, unseen, "Nothing was heard of", ".");
    psc_rankset_add_all(report->run.lost_ranks, lost);
    psc_rankset_add_all(report->run.lost_ranks, unseen);
    report->run.complete &= ended;
}

static double unclassified_ns(const struct psc_summary *summary)
{
    GHashTableIter iterator;
    gpointer call;
    double ns = 0;

    g_hash_table_iter_init(&iterator, summary->calls);
    while (g_hash_table_iter_next(&iterator, &call, NULL))
        ns += ((const struct psc_merged_call *)call)->unclassified_ns;
    return ns;
}

static bool is_setup(const char *call)
{
    return call && (g_str_has_prefix(call, "MPI_Init") || g_str_equal(call, "MPI_Finalize"));
}

/* The time in the calls whose names begin so. */
static double ns_in(const struct psc_summary *summary, const char *prefix)
{
    GHashTableIter iterator;
    gpointer entry;
    double ns = 0;

    g_hash_table_iter_init(&iterator, summary->calls);
    while (g_hash_table_iter_next(&iterator, &entry, NULL)) {
        const struct psc_merged_call *call = entry;
        if (!call->place.call || !g_str_has_prefix(call->place.call, prefix))
            continue;
        for (guint i = PSC_THREAD_NS; i < call->threads->len; i += PSC_THREAD_COLUMNS)
            ns += g_array_index(call->threads, double, i);
    }
    return ns;
}

/* MPI_Init and MPI_Finalize belong to no property, but severities are shares of the whole run. */
static void note_slow_setup(struct psc_report *report, const struct psc_summary *summary)
{
    double phase = summary->totals[PSC_TOTAL_PHASE_NS];
    double ending = ns_in(summary, "MPI_Finalize");
    double rest = phase - ending - ns_in(summary, "MPI_Init");
    double share = summary->totals[PSC_TOTAL_MPI_NS] / rest;

    if (g_hash_table_size(summary->findings) > 0 ||
        psc_summary_phase(summary, PSC_PHASE_CHOSEN, NULL))
        return;
    if (ending > notable_share * phase &&
        ending > usual_ending_ns * psc_rankset_count(summary->ranks[PSC_RANKS_SEEN]))
        psc_report_note(report,
                        "%.0f%% of the time went to MPI_Finalize, which waits for the last rank: "
                        "some ranks may run out of work early.",
                        100 * MIN(ending / phase, 1));
    else if (rest > 0 && rest < phase / 2 && share > notable_share)
        psc_report_note(report,
                        "Starting and ending MPI took %.0f%% of the time. Of the rest, %.0f%% was "
                        "in MPI: a longer run may show a bottleneck.",
                        100 * (1 - rest / phase), 100 * MIN(share, 1));
}

static void note_placement(struct psc_report *report, const double *totals)
{
    if (totals[PSC_TOTAL_DISPLACED_NS] > notable_share * totals[PSC_TOTAL_PHASE_NS])
        psc_report_note(report,
                        "Threads waited for a processor %.0f%% of the time, though there are "
                        "enough: other programs may be running, or threads that psc does not see. "
                        "They may cause some of the waits.",
                        100 * MIN(1, totals[PSC_TOTAL_DISPLACED_NS] / totals[PSC_TOTAL_PHASE_NS]));
    if (totals[PSC_TOTAL_RANKS_ON_SIBLINGS] > 0)
        psc_report_note(report, "Threads are bound to the hardware threads of fewer cores, while "
                                "others are free. A core for each may be faster.");
}

void psc_report_add_gaps(struct psc_report *report, const struct psc_summary *summary, int job_size,
                         bool ended)
{
    const double *totals = summary->totals;
    double unclassified = unclassified_ns(summary);

    add_ranks(report, summary, job_size, ended);
    note_placement(report, totals);
    if (ended)
        note_slow_setup(report, summary);
    if (totals[PSC_TOTAL_UNCOUNTED_CALLS] > 0)
        psc_report_note(report,
                        "%.0f calls were not counted: a rank can have %d call sites and as many "
                        "OpenMP constructs, taking each thread's apart, and %d kinds of task and "
                        "threads in a team.",
                        totals[PSC_TOTAL_UNCOUNTED_CALLS], PSC_MAX_SLOTS, PSC_MAX_TEAM);
    if (totals[PSC_TOTAL_LEFT_OUT] > 0)
        psc_report_note(report,
                        "Some results were left out: a job can have %d findings and %d call sites.",
                        PSC_MAX_FINDINGS, PSC_MAX_CALL_SITES);
    if (totals[PSC_TOTAL_UNCOUNTED_CALLS] > 0 || totals[PSC_TOTAL_LEFT_OUT] > 0)
        report->run.complete = false;
    if (totals[PSC_TOTAL_CAUSES_LEFT_OUT] > 0)
        psc_report_note(report, "The ranks ran more different code than psc can compare, so causes "
                                "may be missing or off.");
    if (totals[PSC_TOTAL_DROPPED_RECORDS] > 0)
        psc_report_note(report,
                        "An agent fell behind, and missed %.0f records of waits. Counts and times "
                        "are still exact.",
                        totals[PSC_TOTAL_DROPPED_RECORDS]);
    if (unclassified > notable_unclassified_share * totals[PSC_TOTAL_MPI_NS] &&
        unclassified > 0.05 * totals[PSC_TOTAL_PHASE_NS])
        psc_report_note(
            report, "For %.0f%% of the time in MPI, a wait could be neither shown nor ruled out.",
            100 * MIN(1, unclassified / totals[PSC_TOTAL_MPI_NS]));
}

static void note_place(struct psc_report *report, const struct psc_place *place)
{
    if (place->file || !place->module)
        return;
    g_autofree char *name = g_path_get_basename(place->module);
    psc_report_note(report,
                    "%s has no debug information: build it with -g, or install its debug symbols, "
                    "to get files and lines.",
                    name);
}

void psc_report_note_missing_lines(struct psc_report *report)
{
    for (guint i = 0; i < report->findings->len; i++) {
        const struct psc_finding *finding = report->findings->pdata[i];
        note_place(report, &finding->place);
        for (guint part = 0; part < finding->parts->len; part++)
            note_place(report, &g_array_index(finding->parts, struct psc_part, part).place);
    }
    for (guint i = 0; report->findings->len == 0 && i < report->mpi_calls->len; i++) {
        const struct psc_place *place =
            &((struct psc_call_total *)report->mpi_calls->pdata[i])->place;
        if (!is_setup(place->call)) {
            note_place(report, place);
            break;
        }
    }
}

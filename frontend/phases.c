#include "frontend/phases.h"

#include <math.h>

enum {
    /* With fewer iterations, single ones would look like a trend. */
    FEWEST_FOR_GROWTH = 12,
    MAX_NAMES = 6,
};

/* A finding is confined to the time that holds all but this part of it at either end, if that is
 * less than so much of the main loop. */
static const double tail = 0.03, widest_part = 0.65;
static const double least_growth = 1.4;

static double quotient(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

static double ratio(double part, double whole)
{
    return quotient(fmin(part, whole), whole);
}

static struct psc_efficiency efficiency_of(const struct psc_merged_phase *phase, bool has_mpi)
{
    const double *sums = phase->sums;
    const double *most = phase->maxima;
    double useful = sums[PSC_PHASE_USEFUL_NS] / fmax(1, sums[PSC_PHASE_THREADS]);
    double outside = sums[PSC_PHASE_OUTSIDE_MPI_NS] / fmax(1, sums[PSC_PHASE_RANKS]);
    struct psc_efficiency all = {ratio(useful, most[PSC_PHASE_LONGEST_NS]),
                                 ratio(useful, most[PSC_PHASE_MOST_USEFUL_NS]),
                                 ratio(most[PSC_PHASE_MOST_USEFUL_NS], most[PSC_PHASE_LONGEST_NS]),
                                 NAN,
                                 NAN,
                                 NAN,
                                 NAN,
                                 NAN,
                                 NAN};

    if (!has_mpi || sums[PSC_PHASE_THREADS] <= sums[PSC_PHASE_RANKS])
        return all;
    all.mpi_parallel = ratio(outside, most[PSC_PHASE_LONGEST_NS]);
    all.mpi_load_balance = ratio(outside, most[PSC_PHASE_MOST_OUTSIDE_MPI_NS]);
    all.mpi_communication = ratio(most[PSC_PHASE_MOST_OUTSIDE_MPI_NS], most[PSC_PHASE_LONGEST_NS]);
    all.omp_parallel = quotient(all.parallel, all.mpi_parallel);
    all.omp_load_balance = quotient(all.load_balance, all.mpi_load_balance);
    all.omp_communication = quotient(all.communication, all.mpi_communication);
    return all;
}

static double mean_of(const struct psc_merged_phase *phase, enum psc_phase_sum sum)
{
    return phase->sums[sum] / fmax(1, phase->sums[PSC_PHASE_RANKS]);
}

/* The detected ones first. */
static int earlier_first(gconstpointer left, gconstpointer right)
{
    const struct psc_merged_phase *a = left;
    const struct psc_merged_phase *b = right;
    int order = (b->kind == PSC_PHASE_DETECTED) - (a->kind == PSC_PHASE_DETECTED);
    double later = mean_of(a, PSC_PHASE_BEGIN_NS) - mean_of(b, PSC_PHASE_BEGIN_NS);

    if (!order)
        order = (later > 0) - (later < 0);
    return order ? order : strcmp(a->name, b->name);
}

static int64_t iterations_of(const struct psc_merged_phase *phase)
{
    double iterations = phase ? phase->maxima[PSC_PHASE_ITERATIONS] : 0;

    return iterations > 0 ? (int64_t)fmin(iterations, 0x1p62) : -1;
}

static void note_choice(struct psc_report *report, const struct psc_summary *summary,
                        const char *wanted)
{
    const struct psc_merged_phase *chosen = psc_summary_phase(summary, PSC_PHASE_CHOSEN, NULL);
    int ranks = psc_rankset_count(summary->ranks[PSC_RANKS_SEEN]);
    g_autoptr(GString) names = g_string_new(NULL);

    for (guint i = 0; i < MIN(report->phases->len, MAX_NAMES); i++)
        g_string_append_printf(names, "%s'%s'", i ? ", " : " Its phases are ",
                               ((const struct psc_phase *)report->phases->pdata[i])->name);
    if (!chosen)
        psc_report_note(report, "The run had no %s, so the findings are for all of it.%s%s", wanted,
                        names->str, names->len ? "." : "");
    else if (chosen->sums[PSC_PHASE_RANKS] < ranks)
        psc_report_note(report,
                        "%.0f of %d ranks had no %s, so their findings are for the whole run.",
                        ranks - chosen->sums[PSC_PHASE_RANKS], ranks, wanted);
}

void psc_report_add_phases(struct psc_report *report, const struct psc_summary *summary, int job,
                           bool is_largest, const char *wanted)
{
    static const char *const kinds[PSC_PHASE_KINDS] = {[PSC_PHASE_DETECTED] = "detected",
                                                       [PSC_PHASE_MARKED] = "phase",
                                                       [PSC_PHASE_USER_REGION] = "region"};
    g_autoptr(GArray) phases = g_array_copy(summary->phases);
    bool has_mpi = summary->totals[PSC_TOTAL_WITHOUT_MPI] == 0;
    int64_t marked = -1;

    g_array_sort(phases, earlier_first);
    for (guint i = 0; i < phases->len; i++) {
        const struct psc_merged_phase *merged = &g_array_index(phases, struct psc_merged_phase, i);
        if (merged->kind == PSC_PHASE_RUN && is_largest)
            report->efficiency = efficiency_of(merged, has_mpi);
        if (merged->kind == PSC_PHASE_MARKED && marked < 2)
            marked = iterations_of(merged);
        if (kinds[merged->kind])
            *psc_report_add_phase(report) =
                (struct psc_phase){merged->name,
                                   kinds[merged->kind],
                                   job,
                                   iterations_of(merged),
                                   mean_of(merged, PSC_PHASE_NS) / PSC_BILLION,
                                   efficiency_of(merged, has_mpi)};
    }
    const struct psc_merged_phase *chosen = psc_summary_phase(summary, PSC_PHASE_CHOSEN, NULL);
    if (is_largest)
        report->run.phase = chosen ? chosen->name : NULL;
    /* The program knows best what it repeats. */
    if (is_largest)
        report->run.iterations =
            marked > 1
                ? marked
                : iterations_of(psc_summary_phase(summary, PSC_PHASE_DETECTED, PSC_MAIN_LOOP));
    if (wanted && psc_rankset_count(summary->ranks[PSC_RANKS_SEEN]) > 0)
        note_choice(report, summary, wanted);
}

/* Times are in bins here. */
static double cost_until(const double *course, double time)
{
    double ns = 0;

    for (int bin = 0; bin < PSC_COURSE_BINS; bin++)
        ns += course[bin] * CLAMP(time - bin, 0, 1);
    return ns;
}

static double time_of_cost(const double *course, double ns)
{
    int bin = 0;

    for (; bin + 1 < PSC_COURSE_BINS && course[bin] < ns; bin++)
        ns -= course[bin];
    return bin + (course[bin] > 0 ? fmin(1, ns / course[bin]) : 0);
}

static double growth_of(const double *course, double from, double until)
{
    double thirds[3];

    for (int i = 0; i < 3; i++)
        thirds[i] = cost_until(course, from + (until - from) * (i + 1) / 3) -
                    cost_until(course, from + (until - from) * i / 3);
    return thirds[0] > 0 && thirds[1] > 1.15 * thirds[0] && thirds[2] > 1.05 * thirds[1] &&
                   thirds[2] > least_growth * thirds[0]
               ? thirds[2] / thirds[0]
               : NAN;
}

void psc_finding_date(struct psc_finding *finding, const struct psc_merged_finding *merged,
                      const struct psc_summary *summary)
{
    const struct psc_merged_phase *loop =
        psc_summary_phase(summary, PSC_PHASE_DETECTED, PSC_MAIN_LOOP);
    double bin_ns = summary->totals[PSC_TOTAL_LIFE_NS] / PSC_COURSE_BINS /
                    MAX(1, psc_rankset_count(summary->ranks[PSC_RANKS_SEEN]));
    double all = cost_until(merged->course, PSC_COURSE_BINS);

    finding->phase = merged->phase;
    if (all <= 0 || bin_ns <= 0 || iterations_of(loop) < FEWEST_FOR_GROWTH)
        return;
    double begin = mean_of(loop, PSC_PHASE_BEGIN_NS) / bin_ns;
    double length = mean_of(loop, PSC_PHASE_NS) / bin_ns;
    double from = time_of_cost(merged->course, tail * all);
    double until = time_of_cost(merged->course, (1 - tail) * all);
    double margin = (until - from) * tail / (1 - 2 * tail);
    if (until - from + 2 * margin >= widest_part * length) {
        /* The course is over all the time, of which a chosen phase may get more and more. */
        if (!psc_summary_phase(summary, PSC_PHASE_CHOSEN, NULL))
            finding->growth = growth_of(merged->course, begin, begin + length);
        return;
    }
    finding->until_seconds = fmin(PSC_COURSE_BINS, until + margin) * bin_ns / PSC_BILLION;
    /* A wait is booked when it ends. */
    finding->from_seconds = fmax(
        0, fmin((from - margin) * bin_ns / PSC_BILLION, finding->until_seconds - finding->seconds));
}

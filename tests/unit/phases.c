/* Efficiencies against POP's formulas, and when in the run a finding is said to exist. */
#include "frontend/phases.h"
#include "tests/unit/summaries.h"

enum {
    RANKS = 16,
    THREADS = 4,
    SECONDS = PSC_COURSE_BINS,
    SEEDS = 20,
};
static const double error = 1e-5;

/* Seconds, of a rank in a run. */
struct usage {
    double outside_mpi;
    int threads;
    double useful[THREADS];
};

static void add_rank(struct psc_summary *summary, const struct usage *usage)
{
    g_autoptr(psc_summary) leaf = psc_summary_create();
    struct psc_merged_phase run = {.name = psc_intern("run"), .kind = PSC_PHASE_RUN};

    run.sums[PSC_PHASE_RANKS] = 1;
    run.sums[PSC_PHASE_THREADS] = usage->threads;
    run.sums[PSC_PHASE_NS] = run.maxima[PSC_PHASE_LONGEST_NS] = SECONDS * PSC_BILLION;
    run.sums[PSC_PHASE_OUTSIDE_MPI_NS] = run.maxima[PSC_PHASE_MOST_OUTSIDE_MPI_NS] =
        usage->outside_mpi * PSC_BILLION;
    for (int i = 0; i < usage->threads; i++) {
        run.sums[PSC_PHASE_USEFUL_NS] += usage->useful[i] * PSC_BILLION;
        run.maxima[PSC_PHASE_MOST_USEFUL_NS] =
            fmax(run.maxima[PSC_PHASE_MOST_USEFUL_NS], usage->useful[i] * PSC_BILLION);
    }
    psc_summary_add_phase(leaf, &run);
    send_up(summary, leaf);
}

static struct psc_efficiency efficiency_of(const struct psc_summary *summary)
{
    g_autoptr(psc_report) report = psc_report_create();

    psc_report_add_phases(report, summary, 0, true, NULL);
    return report->efficiency;
}

TEST(mpi_efficiencies_follow_the_formulas)
{
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        g_autoptr(psc_summary) summary = psc_summary_create();
        GRand *random = g_rand_new_with_seed(seed);
        double mean = 0;
        double most = 0;
        for (int rank = 0; rank < RANKS; rank++) {
            double useful = g_rand_double_range(random, 0, SECONDS);
            add_rank(summary, &(struct usage){useful, 1, {useful}});
            mean += useful / RANKS;
            most = fmax(most, useful);
        }
        struct psc_efficiency efficiency = efficiency_of(summary);
        assert_near(efficiency.load_balance, mean / most, error);
        assert_near(efficiency.communication, most / SECONDS, error);
        assert_near(efficiency.parallel, mean / SECONDS, error);
        assert_true(isnan(efficiency.mpi_parallel) && isnan(efficiency.omp_parallel));
        g_rand_free(random);
    }
}

TEST(hybrid_efficiencies_are_products_of_those_of_mpi_and_openmp)
{
    g_autoptr(psc_summary) summary = psc_summary_create();

    add_rank(summary, &(struct usage){24, THREADS, {20, 10, 10, 8}});
    add_rank(summary, &(struct usage){16, THREADS, {12, 8, 6, 6}});
    struct psc_efficiency all = efficiency_of(summary);
    assert_near(all.parallel, 10.0 / SECONDS, error);
    assert_near(all.load_balance, 10.0 / 20, error);
    assert_near(all.mpi_load_balance, 20.0 / 24, error);
    assert_near(all.mpi_communication, 24.0 / SECONDS, error);
    assert_near(all.mpi_parallel * all.omp_parallel, all.parallel, error);
    assert_near(all.mpi_load_balance * all.omp_load_balance, all.load_balance, error);
    assert_near(all.mpi_communication * all.omp_communication, all.communication, error);
}

TEST(threads_that_even_out_the_ranks_have_a_factor_above_one)
{
    g_autoptr(psc_summary) summary = psc_summary_create();

    add_rank(summary, &(struct usage){10, 2, {5, 5}});
    add_rank(summary, &(struct usage){5, 2, {5, 5}});
    assert_near(efficiency_of(summary).omp_load_balance, 1 / 0.75, error);
}

TEST(a_process_without_mpi_has_no_factor_for_it)
{
    g_autoptr(psc_summary) summary = psc_summary_create();

    add_rank(summary, &(struct usage){SECONDS, 2, {30, 10}});
    summary->totals[PSC_TOTAL_WITHOUT_MPI] = 1;
    struct psc_efficiency efficiency = efficiency_of(summary);
    assert_near(efficiency.load_balance, 20.0 / 30, error);
    assert_true(isnan(efficiency.mpi_parallel));
}

TEST(a_job_without_phases_has_no_efficiency)
{
    g_autoptr(psc_summary) summary = psc_summary_create();

    assert_true(isnan(efficiency_of(summary).parallel));
}

/* A cost that changes evenly between two seconds of the run, in seconds a second. */
struct ramp {
    int from, until;
    double first, last;
};

/* The main loop begins after so many seconds, and lasts to the end. */
static struct psc_finding date(struct ramp ramp, int start_up, int iterations)
{
    g_autoptr(psc_summary) summary = psc_summary_create();
    struct psc_merged_phase loop = {.name = psc_intern(PSC_MAIN_LOOP),
                                    .kind = PSC_PHASE_DETECTED,
                                    .maxima[PSC_PHASE_ITERATIONS] = iterations};
    struct psc_merged_finding merged = {0};
    struct psc_finding finding = {.from_seconds = NAN, .until_seconds = NAN, .growth = NAN};

    loop.sums[PSC_PHASE_RANKS] = RANKS;
    loop.sums[PSC_PHASE_BEGIN_NS] = RANKS * start_up * PSC_BILLION;
    loop.sums[PSC_PHASE_NS] = RANKS * (SECONDS - start_up) * PSC_BILLION;
    psc_summary_add_phase(summary, &loop);
    psc_rankset_add_range(summary->ranks[PSC_RANKS_SEEN], (struct psc_range){0, RANKS - 1, 1});
    summary->totals[PSC_TOTAL_LIFE_NS] = RANKS * SECONDS * PSC_BILLION;
    for (int bin = ramp.from; bin < ramp.until; bin++) {
        double part = (bin + 0.5 - ramp.from) / (ramp.until - ramp.from);
        double seconds = (1 - part) * ramp.first + part * ramp.last;
        merged.course[bin] = RANKS * seconds * PSC_BILLION;
        finding.seconds += seconds;
    }
    psc_finding_date(&finding, &merged, summary);
    return finding;
}

static void assert_undated(struct psc_finding finding)
{
    assert_true(isnan(finding.from_seconds) && isnan(finding.until_seconds));
    assert_true(isnan(finding.growth));
}

TEST(a_steady_or_falling_cost_is_not_dated)
{
    assert_undated(date((struct ramp){0, SECONDS, 0.3, 0.3}, 0, 100));
    assert_undated(date((struct ramp){0, SECONDS, 0.5, 0.1}, 0, 100));
}

TEST(a_long_start_up_makes_a_steady_cost_neither_partial_nor_growing)
{
    assert_undated(date((struct ramp){20, SECONDS, 0.3, 0.3}, 20, 100));
}

TEST(growth_is_the_last_third_of_the_loop_over_its_first)
{
    struct psc_finding finding = date((struct ramp){2, SECONDS, 0.1, 0.7}, 2, 100);

    assert_near(finding.growth, 0.6 / 0.2, error);
    assert_true(isnan(finding.from_seconds));
}

TEST(a_few_iterations_show_no_trend)
{
    assert_undated(date((struct ramp){2, SECONDS, 0.1, 0.7}, 2, 5));
}

TEST(a_cost_in_part_of_the_run_has_its_span)
{
    for (int from = 0; from + 8 <= SECONDS; from++) {
        struct psc_finding finding = date((struct ramp){from, from + 8, 0.5, 0.5}, 0, 100);
        assert_near(finding.from_seconds, from, error);
        assert_near(finding.until_seconds, from + 8, error);
        assert_true(isnan(finding.growth));
    }
}

TEST(the_span_of_a_long_wait_is_no_shorter_than_the_wait)
{
    struct psc_finding finding = date((struct ramp){9, 10, 6, 6}, 0, 100);

    assert_near(finding.from_seconds, 4, error);
    assert_near(finding.until_seconds, 10, error);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mpi_efficiencies_follow_the_formulas),
        cmocka_unit_test(hybrid_efficiencies_are_products_of_those_of_mpi_and_openmp),
        cmocka_unit_test(threads_that_even_out_the_ranks_have_a_factor_above_one),
        cmocka_unit_test(a_process_without_mpi_has_no_factor_for_it),
        cmocka_unit_test(a_job_without_phases_has_no_efficiency),
        cmocka_unit_test(a_steady_or_falling_cost_is_not_dated),
        cmocka_unit_test(a_long_start_up_makes_a_steady_cost_neither_partial_nor_growing),
        cmocka_unit_test(growth_is_the_last_third_of_the_loop_over_its_first),
        cmocka_unit_test(a_few_iterations_show_no_trend),
        cmocka_unit_test(a_cost_in_part_of_the_run_has_its_span),
        cmocka_unit_test(the_span_of_a_long_wait_is_no_shorter_than_the_wait),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

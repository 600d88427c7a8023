/* Gains in jobs that two cores cannot run. Each summary is what the leaves would make of a run of
 * ten seconds, and each expected gain follows from how long the changed program would take. */
#include "frontend/results.h"
#include "tests/unit/summaries.h"

enum {
    RANKS = 64,
    SECONDS = 10,
};
static const double error = 0.01;

static struct psc_summary *create_job(void)
{
    struct psc_summary *summary = psc_summary_create();

    psc_rankset_add_range(summary->ranks[PSC_RANKS_SEEN], (struct psc_range){0, RANKS - 1, 1});
    summary->totals[PSC_TOTAL_PHASE_NS] = RANKS * SECONDS * PSC_BILLION;
    psc_summary_add_phase(
        summary, &(struct psc_merged_phase){.name = psc_intern("run"),
                                            .maxima[PSC_PHASE_LONGEST_NS] = SECONDS * PSC_BILLION});
    return summary;
}

/* What each of some ranks does. */
struct role {
    const char *ranks;
    const char *functions; /* that it runs */
    unsigned line;         /* of its call */
    double waits;          /* seconds, there */
    double excess;         /* seconds of its own work for which others wait there */
};

static void add_finding(struct psc_summary *summary, struct psc_delay *delay, int rank, double ns)
{
    struct psc_finding_key key = {psc_property_find("LateSender"), PSC_EXTENT_SITE, delay->place,
                                  false, -1};
    struct psc_merged_finding *finding = psc_summary_finding(summary, &key);
    double share = ns / SECONDS / PSC_BILLION;
    double severity = share * PSC_MILLION;
    struct psc_merged_cluster own = {NULL, ns, severity, severity, severity};

    psc_rankset_add(psc_cluster_add(&finding->clusters[psc_severity_bucket(100 * share)], &own),
                    rank);
    finding->evidence.value[PSC_METRIC_LATE_SENDER] += ns;
    finding->confidence_sum += PSC_MILLION;
    add_waits(delay, ns / PSC_BILLION);
    psc_front_add_rank(&delay->waiting, rank, ns);
}

static void add_busy_rank(struct psc_summary *summary, const struct role *role, int rank)
{
    struct psc_busy_rank busy = {
        .rank = rank, .busy_ns = (SECONDS - role->waits) * PSC_BILLION, .is_sampled = true};
    struct psc_path functions = excess_in(role->functions, 0, 0).path;

    for (size_t i = 0; i < functions.depth; i++) {
        struct psc_place function = psc_place_function_only(&functions.frames[i]);
        psc_busy_rank_add_site(&busy, &function);
    }
    psc_busy_rank_add_site(&busy, &delay_at(summary, role->line)->place);
    psc_summary_add_busy_rank(summary, &busy);
}

static struct psc_delay *cast(struct psc_summary *summary, struct role role)
{
    g_autoptr(psc_rankset) ranks = psc_rankset_parse(role.ranks, NULL);
    struct psc_delay *delay = delay_at(summary, role.line);

    for (int rank = -1; (rank = psc_rankset_next(ranks, rank)) >= 0;) {
        if (role.waits > 0)
            add_finding(summary, delay, rank, role.waits * PSC_BILLION);
        psc_front_add_rank(&delay->late, rank, role.excess * PSC_BILLION);
        delay->sums[PSC_DELAY_EXCESS] += role.excess * PSC_BILLION;
        add_busy_rank(summary, &role, rank);
    }
    delay->reach_ns = fmax(delay->reach_ns, (role.waits + role.excess) * PSC_BILLION);
    return delay;
}

static void make_collective(struct psc_delay *delay)
{
    delay->sums[PSC_DELAY_STOPPING] = delay->sums[PSC_DELAY_EXCESS];
}

/* Of the finding with this key at line 0, or at the function `refine`. */
static void assert_gains(const struct psc_summary *summary, const char *key, double gain,
                         double balanced_gain)
{
    g_autoptr(psc_report) report = psc_report_create();
    int found = 0;

    psc_report_add_results(report, summary, 0, 1, false);
    for (guint i = 0; i < report->findings->len; i++) {
        const struct psc_finding *finding = report->findings->pdata[i];
        if (!g_str_equal(finding->key, key) ||
            (finding->place.line && finding->place.function != psc_intern("refine")))
            continue;
        found++;
        assert_near(finding->gain_seconds, gain, error);
        if (!isnan(balanced_gain))
            assert_near(finding->balanced_gain_seconds, balanced_gain, error);
    }
    assert_int_equal(found, 1);
}

static void assert_imbalance(const struct psc_summary *summary, double gain, double balanced_gain)
{
    assert_gains(summary, "LateSender", gain, NAN);
    assert_gains(summary, "LoadImbalance", gain, balanced_gain);
}

/* The heavy ranks take turns in being the last. */
TEST(half_of_the_ranks_are_heavy_before_a_collective_call)
{
    g_autoptr(psc_summary) job = create_job();
    struct psc_delay *delay = cast(job, (struct role){"0-31", "solve", .waits = 2});

    cast(job, (struct role){"32-63", "solve refine", .excess = 2.0 / 32});
    make_collective(delay);
    add_excess(delay, excess_in("solve main", 32 * 8, 32 * 8), "32-63");
    add_excess(delay, excess_in("refine main", 32 * 2, 0), "32-63");
    assert_imbalance(job, 2, 1);
}

TEST(every_other_rank_is_heavy_in_a_halo_exchange)
{
    g_autoptr(psc_summary) job = create_job();
    struct psc_delay *delay = cast(job, (struct role){"0-62:2", "solve", .waits = 2});

    cast(job, (struct role){"1-63:2", "solve refine", .excess = 2});
    add_excess(delay, excess_in("refine main", 32 * 2, 0), "1-63:2");
    assert_imbalance(job, 2, 1);
}

/* Only the two at its edges are waited for. The other light ranks wait for light ones. */
TEST(a_block_of_ranks_is_heavy_in_a_halo_exchange)
{
    g_autoptr(psc_summary) job = create_job();
    struct psc_delay *delay = cast(job, (struct role){"0-31", "solve", .waits = 2});

    cast(job, (struct role){"32,63", "solve refine", .excess = 2});
    cast(job, (struct role){"33-62", "solve refine", .excess = 0});
    pass_on(delay, delay, 30 * 2);
    add_excess(delay, excess_in("refine main", 2 * 2, 0), "32,63");
    assert_imbalance(job, 2, 1);
}

TEST(an_imbalance_moves_through_all_ranks)
{
    g_autoptr(psc_summary) job = create_job();
    double own = 4.0 / RANKS;
    struct psc_delay *delay = cast(job, (struct role){"0-63", "solve refine", 0, 4 - own, own});

    make_collective(delay);
    add_excess(delay, excess_in("refine main", 63 * 4, 0), "0-63");
    assert_imbalance(job, 4, 4 - own);
}

TEST(a_runner_up_in_another_function_bounds_the_gain)
{
    g_autoptr(psc_summary) job = create_job();
    struct psc_delay *delay = cast(job, (struct role){"0", "solve refine", .excess = 3});

    cast(job, (struct role){"1", "solve output", .waits = 1});
    cast(job, (struct role){"2-63", "solve", .waits = 3});
    make_collective(delay);
    add_excess(delay, excess_in("refine main", 63 * 3, 0), "0");
    add_excess(delay, excess_in("output main", 0, 2), "");
    assert_imbalance(job, 1, 1);
}

TEST(a_wait_off_the_critical_path_gains_nothing)
{
    g_autoptr(psc_summary) job = create_job();
    struct psc_delay *delay = cast(job, (struct role){"0", "solve", .waits = 4});

    cast(job, (struct role){"1", "solve refine", .excess = 4});
    cast(job, (struct role){"2-63", "solve refine", .line = 2});
    add_excess(delay, excess_in("refine main", 4, 0), "1");
    assert_imbalance(job, 0, 0);
}

/* Rank 1 waits for rank 0 at one call, and all further ranks for their predecessor at another. */
TEST(a_pipeline_whose_head_waits_elsewhere_gains_what_the_head_does)
{
    g_autoptr(psc_summary) job = create_job();
    struct psc_delay *head = cast(job, (struct role){"1", "solve", 2, .waits = 3});
    struct psc_delay *pipeline = cast(job, (struct role){"2-63", "solve", .waits = 3});

    cast(job, (struct role){"0", "solve refine", 2, .excess = 3});
    add_excess(head, excess_in("refine main", 3, 0), "0");
    pass_on(pipeline, head, 3);
    pass_on(pipeline, pipeline, 61 * 3);
    psc_rankset_add_range(pipeline->partners, (struct psc_range){1, 62, 1});
    assert_imbalance(job, 3, 3 - 3.0 / RANKS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(half_of_the_ranks_are_heavy_before_a_collective_call),
        cmocka_unit_test(every_other_rank_is_heavy_in_a_halo_exchange),
        cmocka_unit_test(a_block_of_ranks_is_heavy_in_a_halo_exchange),
        cmocka_unit_test(an_imbalance_moves_through_all_ranks),
        cmocka_unit_test(a_runner_up_in_another_function_bounds_the_gain),
        cmocka_unit_test(a_wait_off_the_critical_path_gains_nothing),
        cmocka_unit_test(a_pipeline_whose_head_waits_elsewhere_gains_what_the_head_does),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Which code gets the blame, given what the late and the waiting ranks have run. */
#include "frontend/origins.h"
#include "tests/unit/summaries.h"

static const double error = 0.02;

/* Of the waits at line 0. */
static GArray *trace(struct psc_summary *summary)
{
    const struct psc_delay *delay = delay_at(summary, 0);
    g_autoptr(GHashTable) all = psc_origins_trace(summary);

    return g_array_ref(g_hash_table_lookup(all, delay));
}

static const struct psc_origin *assert_origin(const GArray *origins, guint index,
                                              const char *function, double share)
{
    assert_true(index < origins->len);
    const struct psc_origin *origin = &g_array_index(origins, struct psc_origin, index);

    assert_string_equal(origin->what.path.frames[0].function, function);
    assert_near(origin->share, share, error);
    return origin;
}

static struct psc_delay *wait_at(struct psc_summary *summary, unsigned line, double seconds)
{
    add_waits(delay_at(summary, line), seconds);
    return delay_at(summary, line);
}

/* Time between two calls that no sample accounts for. */
static struct psc_excess pause_between(const char *calls, enum psc_activity activity, double late,
                                       double waiting)
{
    struct psc_excess excess = excess_in(calls, late, waiting);

    excess.activity = activity;
    excess.is_between = true;
    return excess;
}

TEST(work_that_both_sides_do_is_not_blamed)
{
    g_autoptr(psc_summary) summary = psc_summary_create();
    struct psc_delay *delay = wait_at(summary, 0, 4);

    add_excess(delay, excess_in("solve main", 50, 50), "1");
    add_excess(delay, excess_in("refine main", 3, 0), "1");
    add_excess(delay, excess_in("pack main", 2, 1), "1");
    g_autoptr(GArray) origins = trace(summary);
    assert_int_equal(origins->len, 2);
    assert_ranks(assert_origin(origins, 0, "refine", 0.75)->what.ranks, "1");
    assert_origin(origins, 1, "pack", 0.25);
}

TEST(a_helper_that_common_work_uses_too_leaves_the_blame_to_its_caller)
{
    g_autoptr(psc_summary) summary = psc_summary_create();
    struct psc_delay *delay = wait_at(summary, 0, 4);

    add_excess(delay, excess_in("helper solve main", 10, 10), "1");
    add_excess(delay, excess_in("helper refine main", 4, 0), "1");
    g_autoptr(GArray) origins = trace(summary);
    assert_int_equal(origins->len, 1);
    assert_origin(origins, 0, "refine", 1);
}

TEST(a_function_that_is_dearer_from_all_its_callers_is_blamed_itself)
{
    g_autoptr(psc_summary) summary = psc_summary_create();
    struct psc_delay *delay = wait_at(summary, 0, 4);

    add_excess(delay, excess_in("kernel predict main", 4, 2), "1");
    add_excess(delay, excess_in("kernel correct main", 4, 2), "1");
    g_autoptr(GArray) origins = trace(summary);
    assert_origin(origins, 0, "kernel", 1);
}

TEST(many_light_functions_are_left_to_their_caller)
{
    g_autoptr(psc_summary) summary = psc_summary_create();
    struct psc_delay *delay = wait_at(summary, 0, 20);

    for (int i = 0; i < 20; i++) {
        g_autofree char *stack = g_strdup_printf("part%d refine main", i);
        add_excess(delay, excess_in(stack, 1, 0), "1");
    }
    g_autoptr(GArray) origins = trace(summary);
    assert_origin(origins, 0, "refine", 1);
}

TEST(lost_charges_do_not_hide_the_excess)
{
    g_autoptr(psc_summary) summary = psc_summary_create();
    struct psc_delay *delay = wait_at(summary, 0, 4);

    delay->sums[PSC_DELAY_RECEIVED] /= 4;
    add_excess(delay, excess_in("solve main", 2.5, 10), "1");
    add_excess(delay, excess_in("refine main", 2, 4), "1");
    g_autoptr(GArray) origins = trace(summary);
    assert_int_equal(origins->len, 1);
    assert_origin(origins, 0, "refine", 1);
}

TEST(blame_passes_along_a_chain_of_sites)
{
    g_autoptr(psc_summary) summary = psc_summary_create();

    pass_on(wait_at(summary, 0, 4), wait_at(summary, 1, 3), 3);
    pass_on(delay_at(summary, 1), wait_at(summary, 2, 3), 3);
    add_excess(delay_at(summary, 0), excess_in("pack main", 1, 0), "1");
    add_excess(delay_at(summary, 2), excess_in("refine main", 3, 0), "3");
    g_autoptr(GArray) origins = trace(summary);
    const struct psc_origin *far = assert_origin(origins, 0, "refine", 0.75);
    assert_ranks(far->what.ranks, "3");
    assert_near(far->direct_share, 0, error);
    assert_near(assert_origin(origins, 1, "pack", 0.25)->direct_share, 1, error);
}

TEST(blame_reaches_the_head_of_a_pipeline_of_any_length)
{
    for (int waiting = 2; waiting < 1000000; waiting *= 7) {
        g_autoptr(psc_summary) summary = psc_summary_create();
        struct psc_delay *delay = wait_at(summary, 0, waiting);
        pass_on(delay, delay, waiting - 1);
        add_excess(delay, excess_in("refine main", 1, 0), "0");
        g_autoptr(GArray) origins = trace(summary);
        assert_near(assert_origin(origins, 0, "refine", 1)->direct_share, 1, error);
    }
}

TEST(blame_leaves_a_pipeline_whose_head_waits_elsewhere)
{
    for (int waiting = 2; waiting < 1000000; waiting *= 7) {
        g_autoptr(psc_summary) summary = psc_summary_create();
        struct psc_delay *delay = wait_at(summary, 0, waiting);
        pass_on(delay, delay, waiting - 1);
        pass_on(delay, wait_at(summary, 1, 1), 1);
        add_excess(delay_at(summary, 1), excess_in("refine main", 1, 0), "0");
        g_autoptr(GArray) origins = trace(summary);
        assert_origin(origins, 0, "refine", 1);
    }
}

TEST(blame_reaches_the_head_of_a_pipeline_that_alternates_between_two_sites)
{
    for (int waiting = 2; waiting < 1000000; waiting *= 7) {
        g_autoptr(psc_summary) summary = psc_summary_create();
        pass_on(wait_at(summary, 0, waiting), wait_at(summary, 1, waiting), waiting);
        pass_on(delay_at(summary, 1), delay_at(summary, 0), waiting - 1);
        add_excess(delay_at(summary, 1), excess_in("refine main", 1, 0), "0");
        g_autoptr(GArray) origins = trace(summary);
        assert_origin(origins, 0, "refine", 1);
    }
}

TEST(blame_that_spreads_over_many_sites_is_not_lost)
{
    const unsigned sites = 26;
    g_autoptr(psc_summary) summary = psc_summary_create();

    for (unsigned line = 0; line < sites; line++) {
        add_excess(wait_at(summary, line, sites + 5), excess_in("refine main", 5, 0), "0");
        for (unsigned onward = 0; onward < sites; onward++)
            pass_on(delay_at(summary, line), delay_at(summary, onward), 1);
    }
    g_autoptr(GArray) origins = trace(summary);
    assert_origin(origins, 0, "refine", 1);
}

TEST(a_long_chain_of_sites_does_not_blame_the_noise_on_its_way)
{
    const unsigned sites = 20;
    g_autoptr(psc_summary) summary = psc_summary_create();

    for (unsigned line = 0; line < sites; line++) {
        pass_on(wait_at(summary, line, 100), delay_at(summary, line + 1), 99);
        add_excess(delay_at(summary, line), excess_in("noise main", 1, 0), "1");
    }
    add_excess(wait_at(summary, sites, 100), excess_in("refine main", 100, 0), "0");
    g_autoptr(GArray) origins = trace(summary);
    assert_origin(origins, 0, "refine", pow(0.99, sites));
}

TEST(a_pause_of_both_sides_between_different_calls_cancels_out)
{
    g_autoptr(psc_summary) summary = psc_summary_create();
    struct psc_delay *delay = wait_at(summary, 0, 2);

    add_excess(delay, pause_between("send barrier", PSC_ACTIVITY_OFF_CPU, 8, 0), "1");
    add_excess(delay, pause_between("receive barrier", PSC_ACTIVITY_OFF_CPU, 0, 8), "");
    add_excess(delay, excess_in("refine main", 2, 0), "1");
    g_autoptr(GArray) origins = trace(summary);
    assert_int_equal(origins->len, 1);
    assert_origin(origins, 0, "refine", 1);
}

TEST(a_longer_pause_of_the_late_side_is_blamed)
{
    g_autoptr(psc_summary) summary = psc_summary_create();
    struct psc_delay *delay = wait_at(summary, 0, 4);

    add_excess(delay, pause_between("send barrier", PSC_ACTIVITY_OFF_CPU, 8, 0), "1");
    add_excess(delay, pause_between("receive barrier", PSC_ACTIVITY_OFF_CPU, 0, 5), "");
    add_excess(delay, excess_in("refine main", 1, 0), "1");
    g_autoptr(GArray) origins = trace(summary);
    assert_int_equal(assert_origin(origins, 0, "send", 0.75)->what.activity, PSC_ACTIVITY_OFF_CPU);
    assert_origin(origins, 1, "refine", 0.25);
}

TEST(nothing_is_blamed_against_a_side_without_samples)
{
    g_autoptr(psc_summary) summary = psc_summary_create();
    struct psc_delay *delay = wait_at(summary, 0, 2);

    add_excess(delay, pause_between("receive barrier", PSC_ACTIVITY_UNKNOWN, 0, 10), "");
    add_excess(delay, excess_in("solve main", 10, 0), "1");
    add_excess(delay, excess_in("refine main", 2, 0), "1");
    g_autoptr(GArray) origins = trace(summary);
    assert_int_equal(origins->len, 0);
}

TEST(a_second_difference_within_its_sampling_error_is_left_out)
{
    g_autoptr(psc_summary) summary = psc_summary_create();
    struct psc_excess noise = excess_in("solve main", 51, 50);

    noise.variance = pow(2 * PSC_BILLION, 2);
    add_excess(wait_at(summary, 0, 4), noise, "1");
    add_excess(delay_at(summary, 0), excess_in("refine main", 4, 0), "1");
    g_autoptr(GArray) origins = trace(summary);
    assert_int_equal(origins->len, 1);
    assert_origin(origins, 0, "refine", 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(work_that_both_sides_do_is_not_blamed),
        cmocka_unit_test(a_helper_that_common_work_uses_too_leaves_the_blame_to_its_caller),
        cmocka_unit_test(a_function_that_is_dearer_from_all_its_callers_is_blamed_itself),
        cmocka_unit_test(many_light_functions_are_left_to_their_caller),
        cmocka_unit_test(lost_charges_do_not_hide_the_excess),
        cmocka_unit_test(blame_passes_along_a_chain_of_sites),
        cmocka_unit_test(blame_reaches_the_head_of_a_pipeline_of_any_length),
        cmocka_unit_test(blame_leaves_a_pipeline_whose_head_waits_elsewhere),
        cmocka_unit_test(blame_reaches_the_head_of_a_pipeline_that_alternates_between_two_sites),
        cmocka_unit_test(blame_that_spreads_over_many_sites_is_not_lost),
        cmocka_unit_test(a_long_chain_of_sites_does_not_blame_the_noise_on_its_way),
        cmocka_unit_test(a_pause_of_both_sides_between_different_calls_cancels_out),
        cmocka_unit_test(a_longer_pause_of_the_late_side_is_blamed),
        cmocka_unit_test(nothing_is_blamed_against_a_side_without_samples),
        cmocka_unit_test(a_second_difference_within_its_sampling_error_is_left_out),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "agents/leaf/matcher.h"

#include "agents/events.h"
#include "common/hash.h"
#include "tests/unit/unit.h"

struct bench {
    struct psc_marks *marks;
    struct psc_gatherings *gatherings;
    struct psc_matcher *matcher;
    struct psc_tally *tally;
};

static int set_up(void **state)
{
    struct bench *bench = g_new(struct bench, 1);

    bench->marks = psc_marks_create();
    bench->gatherings = psc_gatherings_create();
    bench->matcher = psc_matcher_create(bench->marks, bench->gatherings);
    bench->tally = psc_tally_create();
    *state = bench;
    return 0;
}

static int tear_down(void **state)
{
    struct bench *bench = *state;

    psc_matcher_destroy(bench->matcher);
    psc_gatherings_destroy(bench->gatherings);
    psc_marks_destroy(bench->marks);
    psc_tally_destroy(bench->tally);
    g_free(bench);
    return 0;
}

/* A partner of a call that lasts from 10 s to 20 s. Its rank is its id. */
static void await(struct bench *bench, uint64_t id, enum psc_partner partner, uint8_t flags)
{
    psc_matcher_add_wait(bench->matcher, &(struct psc_wait){.tally = bench->tally,
                                                            .id = id,
                                                            .enter = 10 * PSC_SECOND,
                                                            .exit = 20 * PSC_SECOND,
                                                            .peer = (uint32_t)id,
                                                            .partner = partner,
                                                            .flags = flags});
}

static void mark(struct bench *bench, uint64_t id, int64_t seconds, int64_t error_seconds)
{
    psc_marks_add(bench->marks,
                  (struct psc_mark){id, seconds * PSC_SECOND, error_seconds * PSC_SECOND, 0});
}

static struct psc_metrics settle(struct bench *bench, double short_seconds, double long_seconds)
{
    psc_matcher_settle(bench->matcher, 20 * PSC_SECOND, true);
    return psc_tally_metrics(
        bench->tally, NULL,
        &(struct psc_counters){.family = PSC_FAMILY_COMMUNICATION,
                               .seconds = short_seconds + long_seconds,
                               .stratum_seconds = {short_seconds, long_seconds}});
}

#define assert_metric(metrics, name, seconds)                                                      \
    assert_float_equal((metrics).value[PSC_METRIC_##name], seconds, 1e-4)

static void a_call_waits_for_its_latest_partner_and_no_moment_counts_twice(void **state)
{
    struct bench *bench = *state;

    await(bench, 1, PSC_PARTNER_SENDER, PSC_RECORD_LONG | PSC_RECORD_MORE);
    await(bench, 2, PSC_PARTNER_SENDER, PSC_RECORD_LONG | PSC_RECORD_MORE);
    await(bench, 3, PSC_PARTNER_RECEIVER, PSC_RECORD_LONG);
    mark(bench, 1, 13, 0);
    psc_matcher_settle(bench->matcher, 20 * PSC_SECOND, false);
    mark(bench, 2, 16, 0);
    mark(bench, 3, 17, 0);
    struct psc_metrics metrics = settle(bench, 0, 10);
    assert_metric(metrics, LATE_SENDER, 6);
    assert_metric(metrics, LATE_RECEIVER, 1);
    assert_metric(metrics, UNCLASSIFIED, 0);
    assert_int_equal(g_array_index(bench->tally->blames, struct psc_blame, 0).rank, 2);
}

static void a_missing_mark_leaves_the_rest_unclassified(void **state)
{
    struct bench *bench = *state;

    await(bench, 1, PSC_PARTNER_SENDER, PSC_RECORD_LONG | PSC_RECORD_MORE);
    await(bench, 2, PSC_PARTNER_SENDER, PSC_RECORD_LONG);
    mark(bench, 1, 13, 0);
    /* Another 5 s of long calls left no record at all. */
    struct psc_metrics metrics = settle(bench, 0, 15);
    assert_metric(metrics, LATE_SENDER, 3);
    assert_metric(metrics, UNCLASSIFIED, 12);
}

static void only_a_quick_send_may_end_before_its_receive_is_posted(void **state)
{
    struct bench *bench = *state;

    await(bench, 1, PSC_PARTNER_RECEIVER, PSC_RECORD_LONG);
    await(bench, 1, PSC_PARTNER_RECEIVER, 0);
    mark(bench, 1, 25, 0);
    struct psc_metrics metrics = settle(bench, 100, 10);
    assert_metric(metrics, LATE_RECEIVER, 0);
    assert_metric(metrics, UNCLASSIFIED, 10);
}

static void a_wait_on_another_clock_is_clamped_and_carries_its_error(void **state)
{
    struct bench *bench = *state;

    await(bench, 1, PSC_PARTNER_SENDER, PSC_RECORD_LONG);
    mark(bench, 1, 21, 2);
    struct psc_metrics metrics = settle(bench, 0, 10);
    assert_metric(metrics, LATE_SENDER, 10);
    assert_metric(metrics, WAIT_ERROR, 2);
}

static void a_sample_of_short_calls_is_scaled_to_all(void **state)
{
    struct bench *bench = *state;

    for (uint64_t id = 1; id <= 4; id++) {
        await(bench, id, PSC_PARTNER_SENDER, 0);
        mark(bench, id, 13, 0);
    }
    struct psc_metrics metrics = settle(bench, 400, 0);
    assert_metric(metrics, LATE_SENDER, 120);
    assert_metric(metrics, WAIT_ERROR, 100);
}

static void a_slot_without_a_sample_borrows_that_of_its_like(void **state)
{
    struct bench *bench = *state;
    struct psc_counters counters = {.family = PSC_FAMILY_COMMUNICATION, .stratum_seconds = {0.01}};
    struct psc_examined pool = {0};

    await(bench, 1, PSC_PARTNER_SENDER, 0);
    mark(bench, 1, 13, 0);
    settle(bench, 10, 0);
    assert_metric(psc_tally_metrics(NULL, &pool, &counters), UNCLASSIFIED, 0.01);
    for (int slot = 0; slot < 8; slot++)
        psc_tally_pool(bench->tally, &pool);
    assert_metric(psc_tally_metrics(NULL, &pool, &counters), LATE_SENDER, 0.003);
    counters.stratum_seconds[PSC_SHORT] = 1;
    assert_metric(psc_tally_metrics(NULL, &pool, &counters), UNCLASSIFIED, 1);
}

static void the_latest_marks_are_all_kept(void **state)
{
    struct bench *bench = *state;
    const int64_t count = 1000000;
    struct psc_mark found;

    for (int64_t i = 1; i <= count; i++) {
        psc_marks_add(bench->marks, (struct psc_mark){psc_hash(0, i), i, 0, 0});
        if (i == count - PSC_RING_RECORDS)
            psc_marks_expect(bench->marks, 2);
    }
    for (int64_t i = count - 2 * PSC_RING_RECORDS; i <= count; i++) {
        assert_true(psc_marks_find(bench->marks, psc_hash(0, i), &found));
        assert_int_equal(found.time, i);
    }
    assert_false(psc_marks_find(bench->marks, psc_hash(0, 1), &found));
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_call_waits_for_its_latest_partner_and_no_moment_counts_twice),
        CASE(a_missing_mark_leaves_the_rest_unclassified),
        CASE(only_a_quick_send_may_end_before_its_receive_is_posted),
        CASE(a_wait_on_another_clock_is_clamped_and_carries_its_error),
        CASE(the_latest_marks_are_all_kept),
        CASE(a_slot_without_a_sample_borrows_that_of_its_like),
        CASE(a_sample_of_short_calls_is_scaled_to_all),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* A rank's history stays bounded and in order, and keeps each thread's time. */
#include "agents/leaf/history.h"
#include "tests/unit/unit.h"

enum {
    THREADS = 7,
    MANY = 200000,
    BATCH = 20,
};

static struct psc_history history;

static int set_up(void **state G_GNUC_UNUSED)
{
    psc_history_init(&history);
    return 0;
}

static int tear_down(void **state G_GNUC_UNUSED)
{
    psc_history_clear(&history);
    return 0;
}

static const struct psc_event *event_at(guint index)
{
    return &g_array_index(history.events, struct psc_event, index);
}

static void add_call(int64_t enter, int64_t exit, int peer)
{
    psc_history_add_event(&history, (struct psc_event){.enter = enter, .exit = exit, .peer = peer});
}

/* Threads are read one after the other, so their samples do not come in order. */
TEST(thinning_keeps_the_time_of_each_thread_and_the_order)
{
    GRand *random = g_rand_new_with_seed(1);
    double seconds[THREADS] = {0};

    for (int64_t added = 0; added < MANY; added++) {
        struct psc_moment moment = {.time = added + g_rand_int_range(random, 0, BATCH),
                                    .seconds = (float)g_rand_int_range(random, 1, 4),
                                    .thread = (uint16_t)g_rand_int_range(random, 0, THREADS)};
        seconds[moment.thread] += moment.seconds;
        psc_history_add_moment(&history, moment);
    }
    const struct psc_moment *moments = (const void *)history.moments->data;
    assert_true(history.moments->len < MANY / 4);
    for (guint i = 0; i < history.moments->len; i++) {
        assert_true(!i || moments[i - 1].time <= moments[i].time);
        seconds[moments[i].thread] -= moments[i].seconds;
    }
    for (int thread = 0; thread < THREADS; thread++)
        assert_true(seconds[thread] == 0);
    g_rand_free(random);
}

TEST(thinning_spares_the_recent_samples)
{
    for (int64_t time = 0; time < MANY; time++) {
        psc_history_add_moment(&history, (struct psc_moment){.time = time, .seconds = 1});
        if (time >= 10000)
            assert_int_equal(history.moments->len - psc_history_moment_at(&history, time - 9999),
                             10000);
    }
}

TEST(the_records_of_one_call_are_one_event)
{
    add_call(10, 10, 1);
    add_call(10, 20, 1);
    add_call(12, 18, 2);
    add_call(40, 50, 1);
    add_call(40, 50, 2);
    assert_int_equal(history.events->len, 2);
    assert_true(event_at(0)->exit == 20 && event_at(0)->peer == 1);
    assert_true(event_at(1)->exit == 50 && event_at(1)->peer == -1);
    assert_int_equal(psc_history_event_at(&history, 19), 0);
    assert_int_equal(psc_history_event_at(&history, 20), 1);
}

TEST(a_wait_whose_start_was_read_in_an_earlier_round_is_kept)
{
    add_call(100, 100, 1);
    add_call(99, 500, 1);
    assert_int_equal(history.events->len, 2);
    assert_true(event_at(1)->enter == 100 && event_at(1)->exit == 500 && event_at(1)->peer == 1);
}

TEST(old_events_are_forgotten_and_the_history_says_since_when)
{
    for (int64_t call = 1; call <= MANY; call++)
        add_call(2 * call, 2 * call + 1, 0);
    assert_true(history.events->len < MANY / 4);
    assert_int_equal(history.events_since, event_at(0)->enter);
    assert_int_equal(event_at(history.events->len - 1)->enter, 2 * MANY);
}

TEST(two_ranks_last_met_at_their_own_call_or_at_one_of_all)
{
    assert_int_equal(psc_history_met_before(&history, 1, 10), 0);
    assert_int_equal(psc_history_met_before(&history, 1, 20), 10);
    assert_int_equal(psc_history_met_before(&history, 1, 20), 10);
    assert_int_equal(psc_history_last_met(&history, 2), 0);
    history.met_all = 15;
    assert_int_equal(psc_history_last_met(&history, 1), 20);
    assert_int_equal(psc_history_last_met(&history, 2), 15);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(thinning_keeps_the_time_of_each_thread_and_the_order,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(thinning_spares_the_recent_samples, set_up, tear_down),
        cmocka_unit_test_setup_teardown(the_records_of_one_call_are_one_event, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_wait_whose_start_was_read_in_an_earlier_round_is_kept,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(old_events_are_forgotten_and_the_history_says_since_when,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(two_ranks_last_met_at_their_own_call_or_at_one_of_all,
                                        set_up, tear_down),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

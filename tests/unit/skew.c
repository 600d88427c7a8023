#include "agents/tree/skew.h"

#include "tests/unit/unit.h"

#include <stdlib.h>

static const int64_t second = 1000000000;

static int64_t true_offset(int64_t time, double drift)
{
    return 1000 * second + (int64_t)(drift * (double)time);
}

/* Each way takes 20 to 40 us, and now and then a whole time slice. */
static int64_t delay(GRand *random)
{
    return g_rand_int_range(random, 20000, 40000) + (g_rand_int_range(random, 0, 4) ? 0 : 4000000);
}

static void add_burst(struct psc_skew *skew, GRand *random, int64_t time, double drift)
{
    for (int trip = 0; trip < 8; trip++) {
        int64_t up = delay(random);
        int64_t down = delay(random);
        psc_skew_add(
            skew, time,
            (struct psc_time_shift){true_offset(time, drift) + (up - down) / 2, (up + down) / 2},
            trip == 0);
    }
}

TEST(follows_a_drifting_clock_within_its_stated_error)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int run = 0; run < 100; run++) {
        double drift = g_rand_double_range(random, -100e-6, 100e-6);
        struct psc_skew skew = {0};
        for (int64_t time = 0; time < 40 * second; time += second) {
            add_burst(&skew, random, time, drift);
            struct psc_time_shift shift = psc_skew_at(&skew, time + second);
            int64_t miss = llabs(shift.offset - true_offset(time + second, drift));
            assert_true(miss <= shift.error);
            /* Without the drift, the mean of these readings would be up to 800 us off. */
            if (time > 16 * second)
                assert_true(miss < 15000 && shift.error < 70000);
        }
    }
}

TEST(the_same_clock_has_no_error)
{
    struct psc_skew skew = {0};

    psc_skew_add(&skew, second, (struct psc_time_shift){0, 0}, true);
    assert_int_equal(psc_skew_at(&skew, 100 * second).offset, 0);
    assert_int_equal(psc_skew_at(&skew, 100 * second).error, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_a_drifting_clock_within_its_stated_error),
        cmocka_unit_test(the_same_clock_has_no_error),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

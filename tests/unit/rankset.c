#include "common/rankset.h"

#include <string.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

enum {
    SPAN = 1500,
    ROUNDS = 400,
};

/* A set beside the plainest model of it. */
struct sample {
    struct psc_rankset *set;
    bool has[SPAN];
};

static void draw(struct sample *sample, GRand *random, int base)
{
    *sample = (struct sample){.set = psc_rankset_create()};
    for (int ranges = g_rand_int_range(random, 0, 5); ranges > 0; ranges--) {
        int first = g_rand_int_range(random, 0, SPAN);
        int last = g_rand_int_range(random, first, SPAN);
        int stride = g_rand_int_range(random, 1, g_rand_boolean(random) ? 4 : 140);
        psc_rankset_add_range(sample->set, (struct psc_range){base + first, base + last, stride});
        for (int i = first; i <= last; i += stride)
            sample->has[i] = true;
    }
    for (int singles = g_rand_int_range(random, 0, g_rand_boolean(random) ? 3 : 600); singles > 0;
         singles--) {
        int i = g_rand_int_range(random, 0, SPAN);
        psc_rankset_add(sample->set, base + i);
        sample->has[i] = true;
    }
}

static int draw_base(GRand *random)
{
    const int bases[] = {0, 1000003, PSC_MAX_RANKS - SPAN};

    return bases[g_rand_int_range(random, 0, G_N_ELEMENTS(bases))];
}

static void assert_members(const struct psc_rankset *set, const bool *has, int base)
{
    int count = 0;
    int last = -1;

    for (int i = 0; i < SPAN; i++) {
        assert_int_equal(psc_rankset_has(set, base + i), has[i]);
        if (!has[i])
            continue;
        assert_int_equal(psc_rankset_next(set, last), base + i);
        last = base + i;
        count++;
    }
    assert_int_equal(psc_rankset_next(set, last), -1);
    assert_int_equal(psc_rankset_last(set), last);
    assert_int_equal(psc_rankset_count(set), count);
}

static void operations_agree_with_a_plain_array(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int round = 0; round < ROUNDS; round++) {
        struct sample a;
        struct sample b;
        int base = draw_base(random);
        bool overlaps = false;
        bool unites = g_rand_boolean(random);

        draw(&a, random, base);
        draw(&b, random, base);
        int order = memcmp(b.has, a.has, SPAN);
        assert_int_equal(psc_rankset_compare(a.set, b.set), CLAMP(order, -1, 1));
        for (int i = 0; i < SPAN; i++) {
            overlaps |= a.has[i] && b.has[i];
            a.has[i] = unites ? a.has[i] || b.has[i] : a.has[i] && !b.has[i];
        }
        assert_int_equal(psc_rankset_overlaps(a.set, b.set), overlaps);
        (unites ? psc_rankset_add_all : psc_rankset_remove_all)(a.set, b.set);
        assert_members(a.set, a.has, base);
        psc_rankset_destroy(a.set);
        psc_rankset_destroy(b.set);
    }
}

static void text_and_bytes_give_the_set_back(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);

    for (int round = 0; round < ROUNDS; round++) {
        struct sample sample;
        int base = draw_base(random);

        draw(&sample, random, base);
        g_autoptr(psc_rankset) set = sample.set;
        g_autofree char *text = psc_rankset_format(set);
        g_autoptr(psc_rankset) parsed = psc_rankset_parse(text, NULL);
        assert_members(parsed, sample.has, base);

        g_autoptr(GBytes) bytes = psc_rankset_encode(set);
        g_autoptr(GBytes) again = psc_rankset_encode(parsed);
        g_autoptr(psc_rankset) decoded = psc_rankset_create();
        assert_true(g_bytes_equal(bytes, again));
        assert_true(psc_rankset_add_encoded(decoded, g_bytes_get_data(bytes, NULL),
                                            g_bytes_get_size(bytes)));
        assert_members(decoded, sample.has, base);
    }
}

static void text_uses_ranges_and_strides(G_GNUC_UNUSED void **state)
{
    const char *const cases[][2] = {
        {" ", ""},
        {"600-701:2, 513 ,0-510", "0-510,513,600-700:2"},
        {"0-4:2", "0,2,4"},
        {"3,3,2", "2-3"},
        {"0-16777215", "0-16777215"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(psc_rankset) set = psc_rankset_parse(cases[i][0], NULL);
        g_autofree char *text = psc_rankset_format(set);
        assert_string_equal(text, cases[i][1]);
    }
}

static void bad_text_is_refused_with_the_reason(G_GNUC_UNUSED void **state)
{
    const char *const cases[][2] = {
        {"-1", "expected a rank"},     {"1,", "expected a rank"},
        {"1 2", "expected a comma"},   {"5-3", "backwards"},
        {"0-9:0", "stride 0"},         {"16777216", "above the limit"},
        {"0-16777215,0", "more than"}, {"99999999999999999999999", "above the limit"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(psc_rankset_parse(cases[i][0], &error));
        assert_non_null(strstr(error->message, cases[i][1]));
    }
}

static void a_million_ranks_take_the_shorter_form(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_autoptr(psc_rankset) odd = psc_rankset_parse("1-1048575:2", NULL);
    g_autoptr(psc_rankset) noisy = psc_rankset_create();

    for (int rank = (1 << 20) - 1; rank >= 0; rank--)
        if (g_rand_boolean(random))
            psc_rankset_add(noisy, rank);
    g_autoptr(GBytes) ranges = psc_rankset_encode(odd);
    g_autoptr(GBytes) bitmap = psc_rankset_encode(noisy);
    assert_in_range(g_bytes_get_size(ranges), 1, 8);
    assert_in_range(g_bytes_get_size(bitmap), 1, (1 << 17) + 2);
}

static void malformed_bytes_leave_the_set_alone(G_GNUC_UNUSED void **state)
{
    const struct {
        size_t size;
        uint8_t bytes[8];
    } cases[] = {
        {3, {2, 0, 0}},                         /* no such form */
        {1, {0}},                               /* no range */
        {4, {0, 1, 0, 5}},                      /* the second range is cut off */
        {7, {0, 0x80, 0x80, 0x80, 0x80, 1, 0}}, /* too long a number */
        {7, {0, 0xff, 0xff, 0xff, 7, 1, 0}},    /* a range over the limit */
        {2, {1, 0}},                            /* no bits */
        {6, {1, 0xff, 0xff, 0xff, 7, 3}},       /* a bit over the limit */
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(psc_rankset) set = psc_rankset_create();
        assert_false(psc_rankset_add_encoded(set, cases[i].bytes, cases[i].size));
        assert_int_equal(psc_rankset_count(set), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operations_agree_with_a_plain_array),
        cmocka_unit_test(text_and_bytes_give_the_set_back),
        cmocka_unit_test(text_uses_ranges_and_strides),
        cmocka_unit_test(bad_text_is_refused_with_the_reason),
        cmocka_unit_test(a_million_ranks_take_the_shorter_form),
        cmocka_unit_test(malformed_bytes_leave_the_set_alone),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

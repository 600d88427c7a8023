#include "report/classes.h"
#include "report/kmeans.h"
#include "tests/unit/unit.h"

static struct psc_report *report_of(int ranks)
{
    struct psc_report *report = psc_report_create();

    report->run.ranks = ranks;
    report->run.threshold = 5;
    return report;
}

/* Findings at one line are of one subject. */
static struct psc_finding *add(struct psc_report *report, uint32_t line, const char *ranks,
                               double severity)
{
    struct psc_finding *finding = psc_report_add_finding(report);
    g_autoptr(psc_rankset) set = psc_rankset_parse(ranks, NULL);

    finding->key = "LateSender";
    finding->place.line = line;
    finding->severity = severity;
    psc_rankset_add_all(finding->ranks, set);
    return finding;
}

static void add_one(struct psc_report *report, uint32_t line, int rank, double severity)
{
    psc_rankset_add(add(report, line, "", severity)->ranks, rank);
}

static void add_cluster(struct psc_finding *finding, const char *ranks, double severity)
{
    struct psc_cluster cluster = {.ranks = psc_rankset_parse(ranks, NULL), .severity = severity};

    psc_rankset_add_all(finding->ranks, cluster.ranks);
    g_array_append_val(finding->clusters, cluster);
}

static void check(const struct psc_report *report, const char *expected)
{
    g_autoptr(GPtrArray) classes = psc_report_classes(report);
    g_autoptr(GString) text = g_string_new(NULL);

    for (guint i = 0; i < classes->len; i++) {
        g_autofree char *ranks = psc_rankset_format(((struct psc_class *)classes->pdata[i])->ranks);
        g_string_append_printf(text, "%s%s", i ? " | " : "", ranks);
    }
    assert_string_equal(text->str, expected);
}

TEST(noise_makes_one_class_also_around_the_threshold)
{
    g_autoptr(psc_report) report = report_of(200);
    GRand *random = g_rand_new_with_seed(1);

    for (int rank = 0; rank < 200; rank++) {
        double marginal = g_rand_double_range(random, 3, 7);
        add_one(report, 1, rank, g_rand_double_range(random, 36, 44));
        if (marginal > 5)
            add_one(report, 2, rank, marginal);
    }
    check(report, "0-199");
    g_rand_free(random);
}

TEST(one_outlier_in_a_million_has_a_class)
{
    g_autoptr(psc_report) report = report_of(1 << 20);
    struct psc_finding *finding = add(report, 1, "", 22);

    add_cluster(finding, "0", 60);
    add_cluster(finding, "2-1048574:4", 32);
    add_cluster(finding, "4-1048572:4", 30);
    add_cluster(finding, "1-1048575:2", 13);
    add(report, 2, "0-1048574", 16);
    check(report, "1-1048573:2 | 2-1048574:2 | 0 | 1048575");
}

TEST(a_class_has_the_findings_that_tell_ranks_apart)
{
    g_autoptr(psc_report) report = report_of(10);

    add(report, 1, "0-9", 40);
    add(report, 2, "0-2", 30);
    add(report, 2, "3", 34);
    add(report, 2, "4-5", 6);
    g_autoptr(GPtrArray) classes = psc_report_classes(report);
    check(report, "4-9 | 0-3");
    for (int i = 0; i < 2; i++) {
        const GArray *traits = ((struct psc_class *)classes->pdata[i])->traits;
        const struct psc_trait *trait = &g_array_index(traits, struct psc_trait, 0);
        assert_int_equal(traits->len, 1);
        assert_int_equal(trait->place.line, 2);
        assert_float_equal(trait->severity, i ? 31 : 6, 1e-3);
        assert_float_equal(trait->share, i ? 1 : 1 / 3., 1e-6);
    }
}

/* Rank r is of kind r % kinds, which has a finding of its own. */
static void check_planted(guint32 seed)
{
    GRand *random = g_rand_new_with_seed(seed);
    int kinds = g_rand_int_range(random, 1, PSC_MAX_GROUPS + 1);
    int each = g_rand_int_range(random, 4, 30);
    g_autoptr(psc_report) report = report_of(kinds * each);
    g_autoptr(GString) expected = g_string_new(NULL);

    for (int kind = 0; kind < kinds; kind++) {
        double severity = g_rand_double_range(random, 25, 50);
        for (int rank = kind; rank < kinds * each; rank += kinds) {
            add_one(report, 1 + kind, rank, severity + g_rand_double_range(random, -2, 2));
            add_one(report, 100, rank, g_rand_double_range(random, 10, 14));
        }
        g_string_append_printf(expected, "%s%d-%d", kind ? " | " : "", kind,
                               kind + kinds * (each - 1));
        if (kinds > 1)
            g_string_append_printf(expected, ":%d", kinds);
    }
    check(report, expected->str);
    g_rand_free(random);
}

TEST(planted_kinds_are_found_and_so_is_their_number)
{
    for (guint32 seed = 1; seed <= 100; seed++)
        check_planted(seed);
}

TEST(with_too_many_kinds_each_rank_is_still_in_one_class)
{
    g_autoptr(psc_report) report = report_of(50);
    g_autoptr(psc_rankset) seen = psc_rankset_create();

    for (int rank = 0; rank < 50; rank++)
        add_one(report, rank + 1, rank, 20 + rank);
    g_autoptr(GPtrArray) classes = psc_report_classes(report);
    assert_int_equal(classes->len, PSC_MAX_GROUPS);
    for (guint i = 0; i < classes->len; i++) {
        const struct psc_class *class = classes->pdata[i];
        assert_false(psc_rankset_overlaps(seen, class->ranks));
        psc_rankset_add_all(seen, class->ranks);
    }
    assert_int_equal(psc_rankset_count(seen), 50);
}

TEST(ranks_that_were_not_measured_are_in_no_class)
{
    g_autoptr(psc_report) report = report_of(0);

    check(report, "");
    report->run.ranks = 8;
    check(report, "0-7");
    psc_rankset_add(report->run.lost_ranks, 7);
    add(report, 1, "0-1,7", 30);
    check(report, "2-6 | 0-1");
}

TEST(jobs_are_not_mixed)
{
    g_autoptr(psc_report) report = report_of(64);

    report->run.jobs = 2;
    add(report, 1, "1-3", 30)->job = 1;
    add(report, 1, "0-63:2", 20);
    check(report, "1-3 | 0");
}

TEST(an_imbalance_stands_for_the_waits_that_it_gathers)
{
    g_autoptr(psc_report) report = report_of(4);

    add(report, 1, "0-2", 30)->key = "LoadImbalance";
    add(report, 2, "0-1", 30)->refined = true;
    add(report, 3, "2", 30)->refined = true;
    check(report, "0-2 | 3");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noise_makes_one_class_also_around_the_threshold),
        cmocka_unit_test(one_outlier_in_a_million_has_a_class),
        cmocka_unit_test(a_class_has_the_findings_that_tell_ranks_apart),
        cmocka_unit_test(planted_kinds_are_found_and_so_is_their_number),
        cmocka_unit_test(with_too_many_kinds_each_rank_is_still_in_one_class),
        cmocka_unit_test(ranks_that_were_not_measured_are_in_no_class),
        cmocka_unit_test(jobs_are_not_mixed),
        cmocka_unit_test(an_imbalance_stands_for_the_waits_that_it_gathers),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "strategies/search.h"

#include "proto/segment.h"
#include "tests/unit/unit.h"

enum {
    SITES = 24
};

/* A run of 100 s with four sites in each function. */
struct program {
    struct psc_place places[SITES], functions[SITES / 4];
    struct psc_site sites[SITES];
    struct psc_site *pointers[SITES];
    struct psc_search *search;
    GArray *results;
};

static int set_up(void **state)
{
    struct program *program = g_new0(struct program, 1);

    for (int i = 0; i < SITES; i++) {
        program->places[i] = (struct psc_place){.call = "MPI_Recv", .file = "a.c", .line = i + 1};
        program->sites[i] =
            (struct psc_site){.place = &program->places[i], .function = &program->functions[i / 4]};
        program->pointers[i] = &program->sites[i];
    }
    program->search = psc_search_create(5);
    program->results = g_array_new(false, false, sizeof(struct psc_result));
    *state = program;
    return 0;
}

static int tear_down(void **state)
{
    struct program *program = *state;

    psc_search_destroy(program->search);
    g_array_unref(program->results);
    g_free(program);
    return 0;
}

static void spend(struct program *program, int site, double in_mpi, double waiting)
{
    program->sites[site].metrics.value[PSC_METRIC_MPI_TIME] = in_mpi;
    program->sites[site].metrics.value[PSC_METRIC_LATE_SENDER] = waiting;
    program->sites[site].metrics.value[PSC_METRIC_MESSAGES] = 1;
}

static void keep(const struct psc_result *result, void *results)
{
    g_array_append_vals(results, result, 1);
}

static bool experiment(struct program *program)
{
    g_array_set_size(program->results, 0);
    psc_search_evaluate(
        program->search,
        &(struct psc_observation){100, program->pointers, SITES, {[PSC_OPENMP_PROPERTIES] = true}},
        keep, program->results);
    return psc_search_conclude(program->search, true);
}

static void settle(struct program *program)
{
    while (experiment(program))
        continue;
}

static void assert_result(const struct program *program, guint index, const char *key,
                          enum psc_extent extent, double seconds, bool refined)
{
    assert_in_range(index, 0, program->results->len - 1);
    const struct psc_result *result = &g_array_index(program->results, struct psc_result, index);

    assert_string_equal(result->property->key, key);
    assert_int_equal(result->extent, extent);
    assert_float_equal(result->verdict.seconds, seconds, 1e-4);
    assert_float_equal(result->verdict.severity, seconds, 1e-4);
    assert_int_equal(result->refined, refined);
}

static void descends_one_level_in_each_experiment(void **state)
{
    struct program *program = *state;

    spend(program, 5, 40, 30);
    spend(program, 6, 1, 1);
    assert_true(experiment(program));
    assert_int_equal(program->results->len, 1);
    assert_true(experiment(program));
    assert_result(program, 0, "LateSender", PSC_EXTENT_RUN, 31, false);
    assert_int_equal(program->sites[5].requests, 0);
    assert_true(experiment(program));
    assert_false(experiment(program));
    assert_int_equal(program->results->len, 2);
    assert_result(program, 0, "LateSender", PSC_EXTENT_SITE, 30, false);
    assert_result(program, 1, "MpiTime", PSC_EXTENT_SITE, 40, true);
    assert_int_equal(program->sites[5].requests,
                     PSC_REQUEST_SIZES | PSC_REQUEST_STACKS | PSC_REQUEST_SAMPLES);
    assert_int_equal(program->sites[6].requests, 0);
}

static void counts_no_second_at_two_places(void **state)
{
    struct program *program = *state;

    for (int site = 0; site < SITES; site++)
        spend(program, site, 1, 1);
    spend(program, 0, 10, 10);
    spend(program, 1, 4, 4);
    settle(program);
    assert_int_equal(program->results->len, 6);
    assert_result(program, 0, "LateSender", PSC_EXTENT_SITE, 10, false);
    assert_result(program, 1, "LateSender", PSC_EXTENT_FUNCTION, 6, false);
    assert_result(program, 2, "LateSender", PSC_EXTENT_RUN, 20, false);
}

static void keeps_a_parent_that_is_mostly_unexplained(void **state)
{
    struct program *program = *state;

    spend(program, 0, 60, 6);
    settle(program);
    assert_result(program, 1, "MpiTime", PSC_EXTENT_SITE, 60, false);
}

static void withdraws_requests_and_reopens(void **state)
{
    struct program *program = *state;

    spend(program, 0, 40, 40);
    settle(program);
    spend(program, 0, 5, 5);
    settle(program);
    assert_int_equal(program->results->len, 0);
    assert_int_equal(program->sites[0].requests, 0);
    spend(program, 9, 20, 20);
    settle(program);
    assert_result(program, 0, "LateSender", PSC_EXTENT_SITE, 20, false);
}

static void doubt_lowers_confidence(void **state)
{
    struct program *program = *state;

    spend(program, 0, 40, 30);
    program->sites[0].metrics.value[PSC_METRIC_UNCLASSIFIED] = 10;
    settle(program);
    assert_float_equal(g_array_index(program->results, struct psc_result, 0).verdict.confidence,
                       0.75, 1e-6);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(descends_one_level_in_each_experiment),
        CASE(counts_no_second_at_two_places),
        CASE(keeps_a_parent_that_is_mostly_unexplained),
        CASE(withdraws_requests_and_reopens),
        CASE(doubt_lowers_confidence),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

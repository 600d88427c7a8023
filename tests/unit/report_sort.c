#include "report/report.h"

#include <math.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

/* A finding that its one-letter id stands for. */
struct sketch {
    const char *id, *key;
    double seconds, severity;
    const char *ranks, *call, *function;
    uint32_t line;
    enum psc_extent extent;
    int job;
    bool refined;
    double gain; /* 0 if unknown */
};

static void add(struct psc_report *report, const struct sketch *sketch)
{
    struct psc_finding *finding = psc_report_add_finding(report);
    g_autoptr(psc_rankset) ranks = psc_rankset_parse(sketch->ranks ? sketch->ranks : "0", NULL);

    finding->advice = sketch->id; /* which the order ignores */
    finding->key = sketch->key;
    finding->seconds = sketch->seconds;
    finding->gain_seconds = sketch->gain > 0 ? sketch->gain : NAN;
    finding->severity = sketch->severity;
    finding->place = (struct psc_place){
        .call = sketch->call, .function = sketch->function, .line = sketch->line};
    finding->extent = sketch->extent;
    finding->job = sketch->job;
    finding->refined = sketch->refined;
    psc_rankset_add_all(finding->ranks, ranks);
}

/* Tries each rotation, forwards and backwards. */
static void check_order(const char *expected, const struct sketch *sketches, size_t count)
{
    for (size_t turn = 0; turn < 2 * count; turn++) {
        g_autoptr(psc_report) report = psc_report_create();
        g_autoptr(GString) order = g_string_new(NULL);

        for (size_t i = 0; i < count; i++)
            add(report, &sketches[(turn < count ? turn + i : turn - i) % count]);
        psc_report_sort(report);
        for (size_t i = 0; i < count; i++)
            g_string_append(order, ((struct psc_finding *)report->findings->pdata[i])->advice);
        assert_string_equal(order->str, expected);
    }
}

#define ORDER(expected, ...)                                                                       \
    check_order(expected, (struct sketch[]){__VA_ARGS__}, sizeof(expected) - 1)

static void most_seconds_come_first_and_refined_ones_last(G_GNUC_UNUSED void **state)
{
    ORDER("abc", {"a", .seconds = 3, .severity = 6}, {"b", .seconds = 2, .severity = 50},
          {"c", .seconds = 9, .refined = true});
}

static void severity_stands_in_for_unknown_seconds(G_GNUC_UNUSED void **state)
{
    ORDER("ab", {"a", .seconds = NAN, .severity = 9}, {"b", .seconds = NAN, .severity = 7});
    ORDER("abcd", {"a", .seconds = 4, .severity = 40}, {"b", .seconds = NAN, .severity = 30},
          {"c", .seconds = 2, .severity = 20}, {"d", .seconds = NAN, .severity = NAN});
}

static void ties_do_not_depend_on_arrival(G_GNUC_UNUSED void **state)
{
    ORDER("abcde", {"a", .key = "LateRoot", .ranks = "0"}, {"b", .key = "LateRoot", .ranks = "1"},
          {"c", .key = "MpiIo"}, {"d", .line = 7}, {"e", .job = 1});
}

#define PARENT "p", .key = "MpiTime", .seconds = 9
#define CHILD "c", .key = "LateSender", .seconds = 5

static void a_parent_follows_its_last_refinement(G_GNUC_UNUSED void **state)
{
    ORDER("cxdpy", {PARENT, .ranks = "0-3"}, {CHILD, .ranks = "3-5"}, {"x", .seconds = 4},
          {"d", .key = "LateReceiver", .seconds = 3}, {"y", .seconds = 2});
    ORDER("cp", {PARENT, .extent = PSC_EXTENT_FUNCTION, .function = "f", .line = 1},
          {CHILD, .call = "MPI_Recv", .function = "f", .line = 2});
    ORDER("cp", {PARENT, .extent = PSC_EXTENT_RUN}, {CHILD, .function = "f", .line = 2});
}

static void an_unrelated_parent_keeps_its_place(G_GNUC_UNUSED void **state)
{
    ORDER("pc", {PARENT}, {CHILD, .job = 1});
    ORDER("pc", {PARENT, .ranks = "0,2"}, {CHILD, .ranks = "1"});
    ORDER("pc", {PARENT, .line = 1}, {CHILD, .line = 2});
    ORDER("pc", {PARENT, .call = "MPI_Send"}, {CHILD, .call = "MPI_Recv"});
    ORDER("pc", {PARENT, .extent = PSC_EXTENT_FUNCTION, .function = "f"}, {CHILD, .function = "g"});
    ORDER("pc", {PARENT}, {CHILD, .extent = PSC_EXTENT_RUN});
    ORDER("pc", {PARENT}, {CHILD, .refined = true});
}

static void hangs_and_launch_checks_lead_and_the_rest_go_by_gain(G_GNUC_UNUSED void **state)
{
    ORDER("hosabc", {"h", "Hang", .seconds = 0.1}, {"o", "Oversubscribed", .seconds = 0.2},
          {"s", "SharedCore", .seconds = NAN, .severity = NAN}, {"a", .seconds = 1, .gain = 3},
          {"b", .seconds = 2}, {"c", .seconds = 9, .gain = 0.01});
}

#define IMBALANCE "i", "LoadImbalance", .gain = 5
#define GATHERED "w", "LateSender", .refined = true

static void a_gathered_wait_follows_the_imbalance_with_its_gain(G_GNUC_UNUSED void **state)
{
    ORDER("iwx", {IMBALANCE}, {GATHERED, .gain = 5}, {"x", .gain = 4});
    ORDER("ixw", {IMBALANCE}, {GATHERED, .gain = 4.5}, {"x", .gain = 4});
    ORDER("ixw", {IMBALANCE}, {GATHERED, .gain = 5, .ranks = "1"}, {"x", .gain = 4});
}

static void a_gathered_wait_comes_before_mpi_time(G_GNUC_UNUSED void **state)
{
    ORDER("iwp", {IMBALANCE}, {GATHERED, .gain = 1}, {PARENT, .line = 3, .refined = true});
    ORDER("iwpx", {IMBALANCE}, {GATHERED, .gain = 1}, {PARENT, .gain = 3}, {"x", .gain = 2});
    ORDER("ipw", {IMBALANCE}, {GATHERED, .gain = 1, .job = 1}, {PARENT, .gain = 3});
    ORDER("hipw", {"h", "Hang", .line = 7}, {IMBALANCE}, {GATHERED, .gain = 1, .line = 7},
          {PARENT, .gain = 3});
}

static void calls_go_by_time_then_place(G_GNUC_UNUSED void **state)
{
    const double seconds[] = {NAN, 1, 1, 2};
    g_autoptr(psc_report) report = psc_report_create();

    for (uint32_t i = 0; i < 4; i++) {
        struct psc_call_total *call = psc_report_add_call(report);
        call->seconds = seconds[i];
        call->place.line = 3 - i;
    }
    psc_report_sort(report);
    for (uint32_t i = 0; i < 4; i++)
        assert_int_equal(((struct psc_call_total *)report->mpi_calls->pdata[i])->place.line, i);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(most_seconds_come_first_and_refined_ones_last),
        cmocka_unit_test(severity_stands_in_for_unknown_seconds),
        cmocka_unit_test(ties_do_not_depend_on_arrival),
        cmocka_unit_test(a_parent_follows_its_last_refinement),
        cmocka_unit_test(an_unrelated_parent_keeps_its_place),
        cmocka_unit_test(hangs_and_launch_checks_lead_and_the_rest_go_by_gain),
        cmocka_unit_test(a_gathered_wait_follows_the_imbalance_with_its_gain),
        cmocka_unit_test(a_gathered_wait_comes_before_mpi_time),
        cmocka_unit_test(calls_go_by_time_then_place),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "report/json.h"
#include "report/xml.h"
#include "tests/unit/random_report.h"

#include <jansson.h>
#include <libxml/xmlschemas.h>
#include <string.h>
#include <unistd.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

enum {
    ROUNDS = 150,
};

static char *path;

static int create_file(G_GNUC_UNUSED void **state)
{
    return close(g_file_open_tmp("psc-test-XXXXXX", &path, NULL));
}

static int remove_file(G_GNUC_UNUSED void **state)
{
    return unlink(path);
}

/* Saves it afresh, since replacing a file waits for the disk. */
static char *save(const struct psc_report *report)
{
    char *text = NULL;

    unlink(path);
    assert_true(psc_report_save(report, path, NULL));
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

#define SAME(member) assert_true(a->member == b->member)
#define SAME_REAL(member)                                                                          \
    assert_true(a->member == b->member || (isnan(a->member) && isnan(b->member)))
#define SAME_TEXT(member) assert_int_equal(g_strcmp0(a->member, b->member), 0)
#define SAME_RANKS(member) assert_int_equal(psc_rankset_compare(a->member, b->member), 0)
#define SAME_LIST(member, compare) same_list(a->member, b->member, compare)
#define SAME_ENTRIES(member, compare) same_entries(a->member, b->member, compare)

typedef void comparison(const void *left, const void *right);

static void same_list(GArray *a, GArray *b, comparison *compare)
{
    size_t size = g_array_get_element_size(a);

    SAME(len);
    for (guint i = 0; i < a->len; i++)
        compare(a->data + i * size, b->data + i * size);
}

static void same_entries(const GPtrArray *a, const GPtrArray *b, comparison *compare)
{
    SAME(len);
    for (guint i = 0; i < a->len; i++)
        compare(a->pdata[i], b->pdata[i]);
}

static void same_string(const void *left, const void *right)
{
    assert_string_equal(left, right);
}

static void same_place(const void *left, const void *right)
{
    assert_true(psc_place_equal(left, right));
}

static void same_cluster(const void *left, const void *right)
{
    const struct psc_cluster *a = left, *b = right;

    SAME_RANKS(ranks);
    SAME_REAL(min_severity);
    SAME_REAL(severity);
    SAME_REAL(max_severity);
    SAME_REAL(seconds);
}

static void same_cause(const void *left, const void *right)
{
    const struct psc_cause *a = left, *b = right;

    SAME_RANKS(ranks);
    SAME_RANKS(threads);
    SAME_REAL(share);
    SAME_REAL(seconds);
    SAME(activity);
    same_place(&a->place, &b->place);
    same_place(&a->after, &b->after);
    SAME_LIST(stack, same_place);
}

static void same_figure(const void *left, const void *right)
{
    const struct psc_figure *a = left, *b = right;

    SAME_TEXT(name);
    SAME_REAL(value);
}

static void same_part(const void *left, const void *right)
{
    const struct psc_part *a = left, *b = right;

    same_place(&a->place, &b->place);
    SAME_REAL(share);
}

static void same_finding(const void *left, const void *right)
{
    const struct psc_finding *a = left, *b = right;

    SAME_TEXT(key);
    SAME_TEXT(id);
    SAME_TEXT(name);
    SAME_TEXT(advice);
    SAME(job);
    SAME(inferred);
    SAME(refined);
    SAME_REAL(severity);
    SAME_REAL(confidence);
    SAME_REAL(seconds);
    SAME_REAL(gain_seconds);
    SAME_REAL(balanced_gain_seconds);
    SAME_TEXT(phase);
    SAME_REAL(from_seconds);
    SAME_REAL(until_seconds);
    SAME_REAL(growth);
    SAME_RANKS(threads);
    SAME(extent);
    same_place(&a->place, &b->place);
    SAME_RANKS(ranks);
    SAME_LIST(clusters, same_cluster);
    SAME_LIST(causes, same_cause);
    SAME_LIST(evidence, same_figure);
    SAME_LIST(parts, same_part);
    SAME_LIST(stack, same_place);
    SAME_REAL(stack_share);
}

static void same_size(const void *left, const void *right)
{
    const struct psc_size_class *a = left, *b = right;

    SAME(min_bytes);
    SAME(count);
    SAME_REAL(seconds);
}

static void same_thread(const void *left, const void *right)
{
    const struct psc_thread_total *a = left, *b = right;

    SAME(thread);
    SAME(count);
    SAME(bytes);
    SAME_REAL(seconds);
}

static void same_call(const void *left, const void *right)
{
    const struct psc_call_total *a = left, *b = right;

    same_place(&a->place, &b->place);
    SAME(job);
    SAME(count);
    SAME(bytes);
    SAME_REAL(seconds);
    SAME_REAL(unclassified_seconds);
    SAME(stack_samples);
    SAME_LIST(sizes, same_size);
    SAME_LIST(threads, same_thread);
}

static void same_experiment(const void *left, const void *right)
{
    const struct psc_experiment *a = left, *b = right;

    SAME(job);
    SAME(number);
    SAME_ENTRIES(candidates, same_string);
    SAME_ENTRIES(requests, same_string);
    SAME_ENTRIES(proven, same_string);
}

static void same_efficiency(const struct psc_efficiency *a, const struct psc_efficiency *b)
{
    SAME_REAL(parallel);
    SAME_REAL(load_balance);
    SAME_REAL(communication);
    SAME_REAL(mpi_parallel);
    SAME_REAL(mpi_load_balance);
    SAME_REAL(mpi_communication);
    SAME_REAL(omp_parallel);
    SAME_REAL(omp_load_balance);
    SAME_REAL(omp_communication);
}

static void same_phase(const void *left, const void *right)
{
    const struct psc_phase *a = left, *b = right;

    SAME_TEXT(name);
    SAME_TEXT(kind);
    SAME(job);
    SAME(iterations);
    SAME_REAL(seconds);
    same_efficiency(&a->efficiency, &b->efficiency);
}

static void same_run(const struct psc_run *a, const struct psc_run *b)
{
    SAME_TEXT(date);
    SAME_TEXT(time);
    SAME_TEXT(directory);
    SAME_TEXT(command);
    SAME_TEXT(strategy);
    SAME_TEXT(phase);
    SAME(iterations);
    SAME_REAL(threshold);
    SAME(complete);
    SAME(exit_status);
    SAME(ranks);
    SAME(threads);
    SAME(hosts);
    SAME(jobs);
    SAME(leaf_agents);
    SAME(high_level_agents);
    SAME(tree_levels);
    SAME_REAL(wall_seconds);
    SAME_REAL(mpi_percent);
    SAME_RANKS(lost_ranks);
    SAME_ENTRIES(notes, same_string);
}

static void assert_round_trip(const struct psc_report *a)
{
    g_autoptr(GError) error = NULL;

    g_free(save(a));
    g_autoptr(psc_report) b = psc_report_load(path, &error);
    assert_string_equal(error ? error->message : "", "");
    same_run(&a->run, &b->run);
    same_efficiency(&a->efficiency, &b->efficiency);
    SAME_ENTRIES(phases, same_phase);
    SAME_ENTRIES(findings, same_finding);
    SAME_ENTRIES(mpi_calls, same_call);
    SAME_ENTRIES(search, same_experiment);
}

static void every_report_is_valid_and_reads_back_exactly(G_GNUC_UNUSED void **state)
{
    xmlSchemaParserCtxt *parser = xmlSchemaNewParserCtxt(SCHEMA);
    xmlSchema *schema = xmlSchemaParse(parser);
    xmlSchemaValidCtxt *validator = xmlSchemaNewValidCtxt(schema);

    assert_non_null(schema);
    for (guint32 seed = 0; seed < ROUNDS; seed++) {
        g_autoptr(psc_report) report = seed ? draw_report(seed) : psc_report_create();
        assert_round_trip(report);
        assert_int_equal(xmlSchemaValidateFile(validator, path, 0), 0);
    }
    xmlSchemaFreeValidCtxt(validator);
    xmlSchemaFree(schema);
    xmlSchemaFreeParserCtxt(parser);
}

static void json_is_well_formed_and_keeps_texts(G_GNUC_UNUSED void **state)
{
    for (guint32 seed = 0; seed < ROUNDS; seed++) {
        g_autoptr(psc_report) report = draw_report(seed);
        g_autofree char *text = NULL;
        size_t size = 0;
        FILE *stream = open_memstream(&text, &size);

        psc_report_print_json(report, stream);
        fclose(stream);
        json_auto_t *json = json_loads(text, JSON_DECODE_INT_AS_REAL, NULL);
        const json_t *command = json_object_get(json_object_get(json, "run"), "command");
        assert_non_null(command);
        assert_int_equal(g_strcmp0(json_string_value(command), report->run.command), 0);
    }
}

static void long_texts_and_ragged_rank_sets_read_back(G_GNUC_UNUSED void **state)
{
    g_autoptr(psc_report) report = psc_report_create();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree char *name = g_strnfill(1 << 20, '<');
    struct psc_finding *finding = psc_report_add_finding(report);

    report->run.command = finding->place.function = psc_intern(name);
    for (int rank = 0; rank < 1 << 20; rank++)
        if (g_rand_boolean(random))
            psc_rankset_add(finding->ranks, rank);
    assert_round_trip(report);
}

static void assert_saved_with(const struct psc_report *report, const char *part)
{
    g_autofree char *text = save(report);

    if (!strstr(text, part))
        fail_msg("no %s in\n%.2000s", part, text);
}

static void a_property_has_the_shape_of_periscope(G_GNUC_UNUSED void **state)
{
    g_autoptr(psc_report) report = psc_report_create();
    struct psc_finding *finding = psc_report_add_finding(report);
    struct psc_figure in_call = {"mpi_seconds", 0.3};

    report->run.ranks = 2000;
    finding->key = "LateSender";
    finding->id = "7-179";
    finding->place = (struct psc_place){.file = "a.c", .line = 17};
    finding->severity = 20;
    finding->seconds = 0.2;
    g_array_append_val(finding->evidence, in_call);
    psc_rankset_add(finding->ranks, 0);
    assert_saved_with(report, "<property cluster=\"false\" ID=\"7-179\">");
    assert_saved_with(report, "<context FileID=\"1\" FileName=\"a.c\" RFL=\"17\" Config=\"2000x1\" "
                              "Region=\"MPI_CALL\" RegionId=\"1-17\">");
    assert_saved_with(report, "<CallTime>300000</CallTime>");
    assert_saved_with(report, "<LateTime>200000</LateTime>");
    assert_saved_with(report, "<PhaseTime>1000000</PhaseTime>");

    psc_rankset_add_range(finding->ranks, (struct psc_range){0, 1023, 1});
    assert_saved_with(report, "<property cluster=\"true\"");
    assert_saved_with(report, "<execObj process=\"1023\" thread=\"0\"/>");
    assert_saved_with(report, "<addInfo/>");
    psc_rankset_add(finding->ranks, 1024);
    assert_saved_with(report, "<psc:ranks>0-1024</psc:ranks>");
}

static void an_openmp_property_has_its_region_and_threads(G_GNUC_UNUSED void **state)
{
    g_autoptr(psc_report) report = psc_report_create();
    struct psc_finding *finding = psc_report_add_finding(report);

    finding->key = "OmpSerialCode";
    assert_saved_with(report, "Region=\"SUB_REGION\"");
    finding->key = "OmpImbalanceLoop";
    finding->place.call = "omp for";
    psc_rankset_add(finding->ranks, 7);
    psc_rankset_add_range(finding->threads, (struct psc_range){1, 512, 1});
    assert_saved_with(report, "Region=\"DO_REGION\"");
    assert_saved_with(report, "<property cluster=\"true\"");
    psc_rankset_add(finding->ranks, 8);
    assert_saved_with(report, "<execObj process=\"8\" thread=\"512\"/>");
    psc_rankset_add(finding->threads, 513);
    assert_saved_with(report, "<psc:ranks>7-8</psc:ranks>");
}

static void damage_gives_a_report_or_a_located_error(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree char *prefix = g_strconcat(path, ":", NULL);

    for (guint32 seed = 0; seed < ROUNDS; seed++) {
        g_autoptr(psc_report) report = draw_report(seed);
        g_autofree char *text = save(report);
        g_autoptr(GError) error = NULL;
        int size = (int)strlen(text);
        bool is_cut = g_rand_boolean(random);

        if (is_cut)
            size = draw_below(random, size - 2);
        else
            text[draw_below(random, size)] = (char)g_rand_int(random);
        unlink(path);
        assert_true(g_file_set_contents(path, text, size, NULL));
        g_autoptr(psc_report) loaded = psc_report_load(path, &error);
        if (loaded && !is_cut)
            continue;
        assert_true(error && g_str_has_prefix(error->message, prefix) &&
                    g_ascii_isdigit(error->message[strlen(prefix)]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_report_is_valid_and_reads_back_exactly),
        cmocka_unit_test(json_is_well_formed_and_keeps_texts),
        cmocka_unit_test(long_texts_and_ragged_rank_sets_read_back),
        cmocka_unit_test(a_property_has_the_shape_of_periscope),
        cmocka_unit_test(an_openmp_property_has_its_region_and_threads),
        cmocka_unit_test(damage_gives_a_report_or_a_located_error),
    };

    return cmocka_run_group_tests(tests, create_file, remove_file);
}

#include "properties/property.h"
#include "report/phrase.h"
#include "report/text.h"
#include "tests/unit/random_report.h"

#include <string.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

enum {
    FULL_TEXT = -1,
};

static char *print(const struct psc_report *report, int max_findings)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);

    if (max_findings == FULL_TEXT)
        psc_report_print_text(report, stream);
    else
        psc_report_print_summary(report, stream, max_findings);
    fclose(stream);
    return text;
}

static int count(const char *text, const char *part)
{
    int times = 0;

    for (; (text = strstr(text, part)); text++)
        times++;
    return times;
}

static void assert_summary(const struct psc_report *report, const char *expected)
{
    g_autofree char *text = print(report, 0);

    assert_string_equal(text, expected);
}

/* A run with so many findings, each of the next wait property and at a line of its own. */
static struct psc_report *create_run(int findings)
{
    static const char *const keys[] = {"LateSender", "WaitAtNxN", "LateRoot", "WaitAtBarrier"};
    struct psc_report *report = psc_report_create();

    report->path = "my run.psc";
    report->run.complete = true;
    report->run.ranks = 4;
    report->run.threshold = 5;
    report->run.wall_seconds = 12.5;
    report->run.mpi_percent = 3.2;
    for (int i = 0; i < findings; i++) {
        struct psc_finding *finding = psc_report_add_finding(report);
        struct psc_cause *cause = psc_finding_add_cause(finding);
        finding->key = keys[i % G_N_ELEMENTS(keys)];
        struct psc_label label = psc_property_label(psc_property_find(finding->key), NULL);
        finding->name = label.name;
        finding->advice = label.advice;
        finding->place = (struct psc_place){"MPI_Wait", "step", "/src/a.c", .line = 101 + i};
        finding->severity = 8;
        finding->seconds = finding->confidence = 1;
        psc_rankset_add(finding->ranks, 0);
        psc_rankset_add(cause->ranks, 3);
        cause->share = 1;
    }
    return report;
}

static void nothing_found_names_the_threshold_and_the_time_in_mpi(G_GNUC_UNUSED void **state)
{
    g_autoptr(psc_report) report = create_run(0);

    assert_summary(report,
                   "psc: nothing found above 5%; 3.2% of the time in MPI (4 ranks, 12.5 s)\n");
}

static void not_measured_never_reads_as_nothing_found(G_GNUC_UNUSED void **state)
{
    g_autoptr(psc_report) report = create_run(0);

    report->run.ranks = 0;
    psc_report_note(report, "The program is %s.", "static");
    psc_report_note(report, "The program is static.");
    assert_summary(report, "psc: not measured: no MPI rank or OpenMP region was seen,\n"
                           "     so there is no verdict\n"
                           "note: The program is static.\n");

    report->run.ranks = 1;
    psc_rankset_add(report->run.lost_ranks, 0);
    g_autofree char *all_lost = print(report, 0);
    assert_true(g_str_has_prefix(all_lost, "psc: not measured"));
}

static void a_partial_report_says_so_first(G_GNUC_UNUSED void **state)
{
    g_autoptr(psc_report) report = create_run(0);

    report->run.complete = false;
    report->run.exit_status = 137;
    psc_rankset_add(report->run.lost_ranks, 2);
    assert_summary(report, "psc: *** partial report *** The run ended with status 137.\n"
                           "     Data was lost from rank 2.\n"
                           "psc: nothing found above 5% in the part that was measured;\n"
                           "     3.2% of the time in MPI (4 ranks, 12.5 s)\n");
}

static void many_findings_fit_one_screen(G_GNUC_UNUSED void **state)
{
    g_autoptr(psc_report) report = create_run(8);

    ((struct psc_finding *)report->findings->pdata[7])->refined = true;
    g_autofree char *screen = print(report, 0);
    assert_in_range(count(screen, "\n"), 20, 30);
    assert_int_equal(count(screen, "(a.c:10"), 5);
    assert_int_equal(count(screen, "rank 3"), 5);
    assert_true(g_str_has_suffix(screen, "\n2 more: psc_report 'my run.psc'\n"));

    g_autofree char *six = print(report, 6);
    assert_int_equal(count(six, "   advice "), 6);
    assert_int_equal(count(six, "\n1 more: "), 1);
    g_autofree char *all = print(report, FULL_TEXT);
    assert_int_equal(count(all, "   advice "), 7);
    assert_int_equal(count(all, "As for 1."), 1);
    assert_int_equal(count(all, "psc_report"), 0);
}

static void many_notes_fit_one_screen(G_GNUC_UNUSED void **state)
{
    g_autoptr(psc_report) report = create_run(5);

    for (int i = 0; i < 40; i++)
        psc_report_note(report, "Library %d has no debug information.", i);
    g_autofree char *screen = print(report, 0);
    assert_in_range(count(screen, "\n"), 20, 30);
    assert_int_equal(count(screen, "note: "), 8);
    assert_true(g_str_has_suffix(screen, "\n32 more notes: psc_report 'my run.psc'\n"));
}

/* Wherever its lines break. */
static void assert_says(const struct psc_report *report, const char *words)
{
    g_autofree char *text = print(report, 0);
    g_autoptr(GRegex) breaks = g_regex_new("\\s+", 0, 0, NULL);
    g_autofree char *flat = g_regex_replace_literal(breaks, text, -1, 0, " ", 0, NULL);

    if (!strstr(flat, words))
        fail_msg("no \"%s\" in\n%s", words, text);
}

static struct psc_cause *make_imbalance(struct psc_finding *finding, uint32_t line)
{
    struct psc_cause *cause = &g_array_index(finding->causes, struct psc_cause, 0);
    struct psc_part wait = {finding->place, 1, NULL};

    g_array_append_val(finding->parts, wait);
    finding->key = "LoadImbalance";
    finding->name = "Load imbalance";
    finding->place = cause->place =
        (struct psc_place){.function = "refine", .file = "mesh.c", .line = line};
    finding->gain_seconds = cause->seconds = 2.5;
    finding->balanced_gain_seconds = 1.25;
    cause->activity = PSC_ACTIVITY_COMPUTING;
    return cause;
}

static void five_imbalances_fit_with_code_gain_and_wait(G_GNUC_UNUSED void **state)
{
    g_autoptr(psc_report) report = create_run(5);

    for (guint i = 0; i < 5; i++)
        make_imbalance(report->findings->pdata[i], 201 + i);
    report->run.iterations = 500;
    g_autofree char *screen = print(report, 0);
    assert_in_range(count(screen, "\n"), 20, 30);
    assert_int_equal(count(screen, "takes 2.5 s longer on rank 3"), 5);
    assert_int_equal(count(screen, "balance it and the run gets 10% shorter"), 5);
    assert_int_equal(count(screen, "MPI_Wait in step (a.c:10"), 5);
    assert_says(report,
                "5. refine (mesh.c:205) takes 2.5 s longer on rank 3; balance it and the run "
                "gets 10% shorter [LoadImbalance] rank 0 waiting at MPI_Wait in step");
}

static void a_cause_says_no_more_than_is_known(G_GNUC_UNUSED void **state)
{
    g_autoptr(psc_report) report = create_run(1);
    struct psc_finding *finding = report->findings->pdata[0];
    struct psc_cause *cause = make_imbalance(finding, 9);

    finding->balanced_gain_seconds = cause->seconds = NAN;
    assert_says(report, "refine (mesh.c:9) takes longer on rank 3; remove it and the run gets 20%");
    finding->gain_seconds = 0;
    assert_says(report, "rank 3; removing it would not shorten the run");
    finding->gain_seconds = NAN;
    psc_rankset_add(cause->ranks, 0);
    assert_says(report, "on whichever is late of ranks 0,3 waits MPI_Wait");
    cause->activity = PSC_ACTIVITY_OFF_CPU;
    cause->place.call = "MPI_Send";
    assert_says(
        report,
        "ranks 0,3 spend longer in the kernel or off the processor before MPI_Send in refine");
    cause->activity = PSC_ACTIVITY_IN_MPI;
    assert_says(report, "] MPI_Send in refine (mesh.c:9) takes longer");
    cause->activity = PSC_ACTIVITY_UNKNOWN;
    cause->after.call = "MPI_Recv";
    assert_says(report, "the code between MPI_Recv and MPI_Send in refine (mesh.c:9) takes");
}

static void a_program_without_mpi_has_threads_and_no_ranks(G_GNUC_UNUSED void **state)
{
    g_autoptr(psc_report) report = create_run(0);
    struct psc_finding *finding = psc_report_add_finding(report);

    report->run.ranks = 1;
    report->run.threads = 4;
    report->run.mpi_percent = NAN;
    finding->key = "OmpCritical";
    finding->name = "Critical section overhead";
    finding->extent = PSC_EXTENT_RUN;
    finding->severity = 8;
    psc_rankset_add(finding->ranks, 0);
    assert_summary(report, "psc: 1 finding above 5% (4 threads, 12.5 s)\n\n"
                           "1. Critical section overhead [OmpCritical]\n"
                           "   where     OpenMP constructs in several functions\n"
                           "   cost      8% of the time\n");
    finding->key = "OmpSerialCode";
    finding->extent = PSC_EXTENT_SITE;
    finding->place = (struct psc_place){"omp parallel", "step", "a.c", .line = 5};
    psc_rankset_add_range(finding->threads, (struct psc_range){1, 3, 1});
    assert_says(report, "serial code before omp parallel in step (a.c:5) cost 8% of the time on "
                        "threads 1-3 ");
}

static void assert_fit_for_a_terminal(const char *text)
{
    int column = 0;

    assert_true(g_utf8_validate(text, -1, NULL));
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        assert_true(character == '\n' || g_unichar_isprint(character));
        column = character == '\n' ? 0 : column + 1 + g_unichar_iswide(character);
        assert_in_range(column, 0, 80);
    }
}

static void no_text_breaks_the_layout_or_reaches_the_terminal_raw(G_GNUC_UNUSED void **state)
{
    for (guint32 seed = 0; seed < 200; seed++) {
        g_autoptr(psc_report) report = draw_report(seed);
        report->path = "\x1b[2J.psc";
        g_autofree char *text = print(report, seed % 2 ? 0 : FULL_TEXT);
        assert_fit_for_a_terminal(text);
        assert_null(strstr(text, "nan"));
    }
}

static void amounts_have_three_digits_and_a_unit(G_GNUC_UNUSED void **state)
{
    assert_string_equal(psc_phrase_seconds(0.99996).text, "1 s");
    assert_string_equal(psc_phrase_seconds(0.0421).text, "42.1 ms");
    assert_string_equal(psc_phrase_seconds(86400.4).text, "86,400 s");
    assert_string_equal(psc_phrase_percent(99.7).text, "100%");
    assert_string_equal(psc_phrase_percent(0.0001).text, "<0.01%");
    assert_string_equal(psc_phrase_bytes(999999).text, "1 MB");
    assert_string_equal(psc_phrase_number(-1).text, "-");
}

static void a_long_rank_list_is_cut_and_counted(G_GNUC_UNUSED void **state)
{
    g_autoptr(psc_rankset) ranks =
        psc_rankset_parse("0-9,100-998:2,2000,2100-2199,5000-5999", NULL);

    assert_string_equal(psc_phrase_ranks(ranks).text,
                        "ranks 0-9,100,102,...,998,2000,... (1,561 in all)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_found_names_the_threshold_and_the_time_in_mpi),
        cmocka_unit_test(not_measured_never_reads_as_nothing_found),
        cmocka_unit_test(a_partial_report_says_so_first),
        cmocka_unit_test(many_findings_fit_one_screen),
        cmocka_unit_test(many_notes_fit_one_screen),
        cmocka_unit_test(five_imbalances_fit_with_code_gain_and_wait),
        cmocka_unit_test(a_cause_says_no_more_than_is_known),
        cmocka_unit_test(a_program_without_mpi_has_threads_and_no_ranks),
        cmocka_unit_test(no_text_breaks_the_layout_or_reaches_the_terminal_raw),
        cmocka_unit_test(amounts_have_three_digits_and_a_unit),
        cmocka_unit_test(a_long_rank_list_is_cut_and_counted),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "frontend/outcome.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>
#include <sys/wait.h>

#include <cmocka.h>

static char *line[] = {"true", NULL};

static struct psc_report *report_of(int jobs, int ranks, bool complete)
{
    struct psc_report *report = psc_report_create();

    report->run.jobs = jobs;
    report->run.ranks = ranks;
    report->run.complete = complete;
    return report;
}

static void assert_only_note(const struct psc_report *report, const char *part)
{
    assert_int_equal(report->run.notes->len, part ? 1 : 0);
    if (part)
        assert_non_null(strstr(report->run.notes->pdata[0], part));
}

static void only_a_normal_end_is_complete(void **state G_GNUC_UNUSED)
{
    static const struct {
        struct psc_ending ending;
        int status;
        const char *note; /* NULL for a normal end */
    } cases[] = {
        {{.known = true}, 0, NULL},
        {{.known = true, .wait_status = W_EXITCODE(3, 0)}, 3, NULL},
        {{.known = true, .wait_status = W_EXITCODE(0, SIGKILL)}, 137, "ended by signal 9"},
        {{.known = true, .interruption = SIGINT}, 0, "interrupted by signal 2"},
        {{.known = true, .timed_out = true}, 124, "time limit"},
        {{.known = false}, -1, "unknown"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(psc_report) report = report_of(1, 2, true);

        psc_outcome_end(report, &(struct psc_options){.line = line}, &cases[i].ending);
        assert_int_equal(report->run.exit_status, cases[i].status);
        assert_int_equal(report->run.complete, !cases[i].note);
        assert_only_note(report, cases[i].note);
    }
}

static void a_normal_end_does_not_make_up_for_lost_data(void **state G_GNUC_UNUSED)
{
    g_autoptr(psc_report) report = report_of(1, 2, false);

    psc_outcome_end(report, &(struct psc_options){.line = line},
                    &(struct psc_ending){.known = true});
    assert_false(report->run.complete);
}

static void notices_ranks_that_ran_as_separate_jobs(void **state G_GNUC_UNUSED)
{
    const struct psc_options options = {.line = line, .apprun = "a", .ranks = 4};
    const struct psc_ending ending = {.known = true};
    g_autoptr(psc_report) apart = report_of(4, 1, true);
    g_autoptr(psc_report) together = report_of(1, 4, true);

    psc_outcome_end(apart, &options, &ending);
    psc_outcome_end(together, &options, &ending);
    assert_only_note(apart, "4 separate jobs");
    assert_only_note(together, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_normal_end_is_complete),
        cmocka_unit_test(a_normal_end_does_not_make_up_for_lost_data),
        cmocka_unit_test(notices_ranks_that_ran_as_separate_jobs),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "common/suggest.h"

#include <glib.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static const char *const choices[] = {"--format", "--output",        "MPI",
                                      "OMP",      "scalability_OMP", NULL};

static void a_slip_gets_the_nearest_choice(G_GNUC_UNUSED void **state)
{
    assert_string_equal(psc_nearest("--fromat", choices), "--format");
    assert_string_equal(psc_nearest("-output", choices), "--output");
    assert_string_equal(psc_nearest("mip", choices), "MPI");
    assert_string_equal(psc_nearest("openmp", choices), "OMP");
    assert_string_equal(psc_nearest("SCAL", choices), "scalability_OMP");
}

static void a_word_like_no_choice_gets_none(G_GNUC_UNUSED void **state)
{
    g_autofree char *endless = g_strnfill(100000, 'm');

    assert_null(psc_nearest("--zebra", choices));
    assert_null(psc_nearest("", choices));
    assert_null(psc_nearest(endless, choices));
    assert_null(psc_nearest("MPI", (const char *const[]){NULL}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slip_gets_the_nearest_choice),
        cmocka_unit_test(a_word_like_no_choice_gets_none),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

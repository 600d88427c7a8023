#include "frontend/preload.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

/* The variables are separated by '|'. */
static char **preload(const char *library, const char *variables)
{
    return psc_preload_environment(library, g_strsplit(variables, "|", -1));
}

static void keeps_the_users_settings(void **state G_GNUC_UNUSED)
{
    g_auto(GStrv) result = preload("/lib/m.so", "LD_PRELOAD=a.so b.so|ASAN_OPTIONS=detect_leaks=0");

    assert_string_equal(g_environ_getenv(result, "LD_PRELOAD"), "/lib/m.so:a.so b.so");
    assert_string_equal(g_environ_getenv(result, "ASAN_OPTIONS"),
                        "detect_leaks=0:verify_asan_link_order=0");
    assert_null(g_environ_getenv(result, "LD_LIBRARY_PATH"));
}

static void a_path_with_a_space_goes_by_the_library_path(void **state G_GNUC_UNUSED)
{
    g_auto(GStrv) result = preload("/my tools/m.so", "LD_LIBRARY_PATH=/opt/lib");

    assert_string_equal(g_environ_getenv(result, "LD_PRELOAD"), "m.so");
    assert_string_equal(g_environ_getenv(result, "LD_LIBRARY_PATH"), "/my tools:/opt/lib");
}

static void adds_no_empty_entry(void **state G_GNUC_UNUSED)
{
    g_auto(GStrv) result = preload("/my tools/m.so", "LD_LIBRARY_PATH=");

    assert_string_equal(g_environ_getenv(result, "LD_LIBRARY_PATH"), "/my tools");
}

static void refuses_a_path_that_the_loader_would_split(void **state G_GNUC_UNUSED)
{
    assert_true(psc_preload_check("/a b/m.so", NULL));
    assert_true(psc_preload_check("/a;b/m.so", NULL));
    assert_false(psc_preload_check("/a:b/m.so", NULL));
    assert_false(psc_preload_check("/a; b/m.so", NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_the_users_settings),
        cmocka_unit_test(a_path_with_a_space_goes_by_the_library_path),
        cmocka_unit_test(adds_no_empty_entry),
        cmocka_unit_test(refuses_a_path_that_the_loader_would_split),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

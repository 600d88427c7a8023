#include "frontend/srun_export.h"

#include "proto/join.h"

#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define RUN PSC_RUN_VARIABLE "," PSC_KEY_VARIABLE
#define ASAN "ASAN_OPTIONS=verify_asan_link_order=0"

static void extends_only_sruns_own_lists(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {"srun --export=NONE a", "srun --export=" RUN "," ASAN ",LD_PRELOAD=/m.so a"},
        {"time srun -p test --export A,LD_PRELOAD a",
         "time srun -p test --export A,LD_PRELOAD," RUN "," ASAN " a"},
        {"srun --export=ALL,LD_PRELOAD=u.so a",
         "srun --export=ALL,LD_PRELOAD=u.so,LD_PRELOAD=/m.so:u.so a"},
        {"srun --export=ALL,A=1 a", NULL},
        {"srun -l /bin/sh --export=NONE", NULL},
        {"srun --export", NULL},
        {"solver --export=NONE", NULL},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GStrv) line = g_strsplit(cases[i][0], " ", -1);

        assert_null(psc_srun_export("/m.so", line, NULL));
        g_autofree char *result = g_strjoinv(" ", line);
        assert_string_equal(result, cases[i][1] ? cases[i][1] : cases[i][0]);
    }
}

static void extends_a_variable_once(void **state G_GNUC_UNUSED)
{
    char *line[] = {NULL};
    g_auto(GStrv) environment = g_strsplit("SLURM_EXPORT_ENV=A", " ", -1);

    for (int pass = 0; pass < 2; pass++) {
        environment = psc_srun_export("/a b/m.so", line, environment);
        assert_string_equal(g_environ_getenv(environment, "SLURM_EXPORT_ENV"),
                            "A," RUN "," ASAN ",LD_LIBRARY_PATH=/a b,LD_PRELOAD=m.so");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(extends_only_sruns_own_lists),
        cmocka_unit_test(extends_a_variable_once),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "frontend/command.h"
#include "frontend/allocation.h"
#include "frontend/launcher.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

static void quotes_only_what_needs_it(void **state G_GNUC_UNUSED)
{
    char *words[] = {"mpirun", "-n", "2", "./a.out", "in file", "", "$HOME", NULL};
    g_autofree char *line = psc_command_format(words);

    assert_string_equal(line, "mpirun -n 2 ./a.out 'in file' '' '$HOME'");
}

static char *random_word(GRand *random)
{
    static const char letters[] = "ab-=/ \t\n'\"\\$`#;*\xe9";
    GString *word = g_string_new(NULL);

    for (int left = g_rand_int_range(random, 0, 6); left > 0; left--)
        g_string_append_c(word, letters[g_rand_int_range(random, 0, sizeof letters - 1)]);
    return g_string_free(word, FALSE);
}

static void a_formatted_line_splits_into_the_same_words(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int round = 0; round < 2000; round++) {
        int count = g_rand_int_range(random, 1, 5);
        g_auto(GStrv) words = g_new0(char *, count + 1);
        g_auto(GStrv) split = NULL;

        for (int i = 0; i < count; i++)
            words[i] = random_word(random);
        g_autofree char *line = psc_command_format(words);
        assert_true(g_shell_parse_argv(line, NULL, &split, NULL));
        if (!g_strv_equal((const char **)words, (const char **)split))
            fail_msg("%s", line);
    }
}

static void finds_the_program_only_behind_plain_options(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {"mpirun -n 2 ./a -x", "./a"},
        {"mpiexec --oversubscribe ./absent in", "./absent"},
        {"mpirun -np 2 --bind-to core --map-by slot:PE=2 ./a", "./a"},
        {"mpirun -n 2 --wdir /tmp ./a", "none"},
        {"mpirun -n 2 --host b ./a", "none"},
        {"mpirun -n 2", "none"},
        {"mpirun -n", "none"},
        {"srun -n 2 ./a", "none"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GStrv) words = g_strsplit(cases[i][0], " ", -1);
        const char *program = psc_mpirun_program(words);

        assert_string_equal(program ? program : "none", cases[i][1]);
    }
}

static void a_rank_gets_no_more_cpus_than_its_node_has_room_for(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *node_cpus;
        int ranks, wanted, room;
    } cases[] = {
        {"8(x2)", 4, 4, 4},   {"8(x2)", 1, 16, 8}, {"8(x2)", 5, 4, 2}, {"8(x2)", 17, 2, 0},
        {"6,2(x3)", 6, 2, 2}, {"6,2", 2, 4, 2},    {"", 2, 8, 6},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct psc_allocation job = {
            .tasks = 4, .cpus_per_task = 3, .node_cpus = cases[i].node_cpus};

        assert_int_equal(psc_allocation_room(&job, cases[i].ranks, cases[i].wanted), cases[i].room);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quotes_only_what_needs_it),
        cmocka_unit_test(a_formatted_line_splits_into_the_same_words),
        cmocka_unit_test(finds_the_program_only_behind_plain_options),
        cmocka_unit_test(a_rank_gets_no_more_cpus_than_its_node_has_room_for),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "frontend/command.h"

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quotes_only_what_needs_it),
        cmocka_unit_test(a_formatted_line_splits_into_the_same_words),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

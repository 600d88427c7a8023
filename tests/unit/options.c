#include "frontend/options.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

static struct psc_options *parse(const char *text, GError **error)
{
    g_autofree char *command = g_strconcat("psc_frontend ", text, NULL);
    g_auto(GStrv) arguments = NULL;

    assert_true(g_shell_parse_argv(command, NULL, &arguments, NULL));
    return psc_options_parse(arguments, error);
}

static struct psc_options *parse_valid(const char *text)
{
    g_autoptr(GError) error = NULL;
    struct psc_options *options = parse(text, &error);

    if (!options)
        fail_msg("%s: %s", text, error->message);
    return options;
}

static void has_defaults(void **state G_GNUC_UNUSED)
{
    g_autoptr(psc_options) options = parse_valid("-- ./solver");

    assert_string_equal(options->strategy, "all");
    assert_null(options->propfile);
    assert_true(options->root.threshold == 5);
    assert_int_equal(options->root.max_cluster, 0);
    assert_int_equal(options->root.max_fan, 16);
    assert_true(options->root.cluster);
    assert_false(options->root.explain);
    assert_int_equal(options->threads, 0);
    assert_true(options->time_limit == 0);
    assert_int_equal(options->notes->len, 0);
}

static void reads_every_value(void **state G_GNUC_UNUSED)
{
    g_autoptr(psc_options) options = parse_valid(
        "--apprun='./a b' --mpinumprocs=8 --ompnumthreads 2 --strategy=mPi --nprops=7 "
        "--propfile=caf\xe9.psc --threshold=2.5% --time-limit=0.5 --maxcluster=3 --maxfan=2 "
        "--dontcluster --explain --force-localhost");

    assert_string_equal(options->apprun, "./a b");
    assert_null(options->line);
    assert_int_equal(options->ranks, 8);
    assert_int_equal(options->threads, 2);
    assert_string_equal(options->strategy, "MPI");
    assert_int_equal(options->max_findings, 7);
    assert_string_equal(options->propfile, "caf\xe9.psc");
    assert_true(options->root.threshold == 2.5);
    assert_true(options->time_limit == 0.5);
    assert_int_equal(options->root.max_cluster, 3);
    assert_int_equal(options->root.max_fan, 2);
    assert_false(options->root.cluster);
    assert_true(options->root.explain);
}

static void pedantic_drops_the_threshold(void **state G_GNUC_UNUSED)
{
    g_autoptr(psc_options) options = parse_valid("--pedantic -- ./solver");

    assert_true(options->root.threshold == 0);
}

static void the_hang_time_follows_a_short_time_limit(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *text;
        double seconds;
    } cases[] = {
        {"-- a", 60},
        {"--time-limit=600 -- a", 60},
        {"--time-limit=30 -- a", 15},
        {"--time-limit=30 --hang-time=20 -- a", 20},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(psc_options) options = parse_valid(cases[i].text);

        assert_true(options->root.hang_seconds == cases[i].seconds);
    }
}

static void leaves_the_line_as_typed(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {"-- mpirun --help --explain=1 -- x", "mpirun|--help|--explain=1|--|x"},
        {"--explain mpirun --version --tune -h", "mpirun|--version|--tune|-h"},
        {"mpirun -- x", "mpirun|--|x"},
        {"-- -odd '' 'a b'", "-odd||a b"},
        {"-- -- x", "--|x"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(psc_options) options = parse_valid(cases[i][0]);
        g_autofree char *line = g_strjoinv("|", options->line);

        assert_null(options->answer);
        assert_string_equal(line, cases[i][1]);
    }
}

static void notes_each_ignored_option(void **state G_GNUC_UNUSED)
{
    g_autoptr(psc_options) options =
        parse_valid("--sir a.sir --registry=host:50001 --port=1 -- ./a");

    assert_string_equal(options->line[0], "./a");
    assert_int_equal(options->notes->len, 3);
    assert_true(g_str_has_prefix(options->notes->pdata[0], "--sir is ignored"));
}

static void names_the_cause_of_a_refusal(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {"", "no program"},
        {"--explain --", "no program"},
        {"--stratgy=MPI -- a", "'--stratgy'; did you mean --strategy?"},
        {"--stratgy MPI -- a", "did you mean --strategy?"},
        {"-explain -- a", "did you mean --explain?"},
        {"-hx -- a", "unknown option"},
        {"--zzzzzz --explain -- a", "--help lists"},
        {"--strategy=MIP -- a", "did you mean MPI?"},
        {"--strategy=fastest -- a", "use one of all, MPI, OMP"},
        {"--strategy=stalls -- a", "not in this version"},
        {"--strategy=P6BF_Memory -- a", "not in this version"},
        {"--tune=compilerflags -- a", "--tune is not supported"},
        {"--uninstrumented -- a", "does not tune"},
        {"--phase=' ' -- a", "--phase needs the name of a phase"},
        {"--iterations=0 -- a", "--iterations needs a whole number"},
        {"--attach=1", "--attach is not supported"},
        {"--apprun=a --mpinumprocs=0", "--mpinumprocs needs a whole number"},
        {"--apprun=a --mpinumprocs=-2", "'-2'"},
        {"--apprun=a --mpinumprocs=2.5", "'2.5'"},
        {"--apprun=a --mpinumprocs=4294967297", "'4294967297'"},
        {"--maxfan=1 -- a", "from 2"},
        {"--threshold=nan -- a", "percentage"},
        {"--threshold=2,5 -- a", "percentage"},
        {"--threshold=101 -- a", "percentage"},
        {"--time-limit=0 -- a", "positive"},
        {"--time-limit=inf -- a", "positive"},
        {"--time-limit=10m -- a", "'10m'"},
        {"--hang-time=0 -- a", "--hang-time needs"},
        {"--multi-host --force-localhost -- a", "not both"},
        {"--propfile= -- a", "--propfile needs a value"},
        {"--propfile -- a", "--propfile needs a value"},
        {"--propfile", "--propfile"},
        {"--explain=no -- a", "takes no value"},
        {"--apprun=./a in.dat", "not both"},
        {"--mpinumprocs=2 -- a", "goes with --apprun"},
        {"--pedantic --threshold=1 -- a", "not both"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(psc_options) options = parse(cases[i][0], &error);

        if (options || !strstr(error->message, cases[i][1]))
            fail_msg("%s: %s", cases[i][0], options ? "accepted" : error->message);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(has_defaults),
        cmocka_unit_test(reads_every_value),
        cmocka_unit_test(pedantic_drops_the_threshold),
        cmocka_unit_test(the_hang_time_follows_a_short_time_limit),
        cmocka_unit_test(leaves_the_line_as_typed),
        cmocka_unit_test(notes_each_ignored_option),
        cmocka_unit_test(names_the_cause_of_a_refusal),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

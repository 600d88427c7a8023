/* Compiles OpenMP programs that log their calls into the runtime, and looks for the directives. */
#include "agents/symbols.h"
#include "tests/unit/workshop.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

/* What the source says should be found at a directive. */
struct mark {
    uint32_t line;
    const char *call;
    const char *function;
};

struct run {
    struct psc_symbols *symbols;
    const char *variant;
    GArray *marks;
    guint reached; /* how many of them */
};

static GArray *read_marks(const char *file)
{
    g_autofree char *command = g_strdup_printf(
        "grep -n '' \"$S/%s\" | sed -nE 's/:.*=> (.*) in ([^ ]*).*/\\t\\1\\t\\2/p'", file);
    g_auto(GStrv) lines = g_strsplit(shell(command), "\n", -1);
    GArray *marks = g_array_new(FALSE, FALSE, sizeof(struct mark));

    for (char **line = lines; *line && **line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, "\t", -1);
        struct mark mark = {strtoul(fields[0], NULL, 10), psc_intern(fields[1]),
                            psc_intern(fields[2])};

        g_array_append_val(marks, mark);
    }
    assert_true(marks->len > 0);
    return marks;
}

/* From the source's own folder, as most builds do, which changes how clang numbers the files. */
static void build(const char *compiler, const char *file)
{
    const char *modules = strcmp(strrchr(file, '.'), ".f90") ? "" : "-J \"$here\"";
    g_autofree char *command = g_strdup_printf(
        "[ -f runtime_log.o ] || cc -D_GNU_SOURCE -c \"$S/runtime_log.c\";"
        "here=$PWD; cd \"$S\";"
        "%s %s -w -fopenmp -Wl,--no-as-needed %s \"$here/runtime_log.o\" -o \"$here/program\"",
        compiler, modules, file);

    shell(command);
}

/* The mark at the line, if the run can be there now: the next one, or still the last one. */
static const struct mark *advance(struct run *run, uint32_t line)
{
    const struct mark *next = &g_array_index(run->marks, struct mark, run->reached);

    if (run->reached < run->marks->len && next->line == line) {
        run->reached++;
        return next;
    }
    if (run->reached > 0 && next[-1].line == line)
        return next - 1;
    /* The end of the loop around it. */
    if (run->reached > 1 && !strcmp(next[-1].call, "omp ordered") && next[-2].line == line)
        return next - 2;
    return NULL;
}

static void check_directive(struct run *run, const char *what, uint64_t address)
{
    struct psc_place place =
        strcmp(what, "entry") ? psc_symbols_locate_construct(run->symbols, program, address, what)
                              : psc_symbols_locate_entry(run->symbols, program, address);
    const struct mark *mark = advance(run, place.line);
    bool stays_barrier = mark && !strcmp(what, "omp barrier") && strcmp(mark->call, "omp for");

    if (!mark || place.function != mark->function ||
        place.call != (stays_barrier ? psc_intern(what) : mark->call))
        fail_msg("%s: %s after %u marks was found as %s in %s", run->variant, what, run->reached,
                 place.call, psc_place_describe(&place));
    assert_true(g_str_has_prefix(place.file, sources));
    assert_ptr_equal(place.module, psc_intern(program));
    assert_int_equal(place.offset, 0);
}

static void check_work(const struct run *run, uint64_t address)
{
    const struct mark *marks = (const struct mark *)run->marks->data;
    struct psc_place frames[8];
    size_t count = psc_symbols_frames(run->symbols, program, address, frames, 8);
    bool is_known = false;

    for (guint i = 0; i < run->marks->len; i++)
        is_known |= marks[i].function == frames[0].function;
    if (!is_known)
        fail_msg("%s: work was found in %s", run->variant, psc_place_describe(frames));
    for (size_t i = 1; i < count; i++) {
        assert_non_null(frames[i].function);
        assert_ptr_not_equal(frames[i].function, frames[i - 1].function);
    }
}

static void check_run(const char *variant, const char *file, const char *command)
{
    g_autoptr(GArray) marks = read_marks(file);
    g_auto(GStrv) lines = g_strsplit(shell(command), "\n", -1);
    struct run run = {psc_symbols_create(), variant, marks, 0};

    for (char **line = lines; *line && **line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, "\t", -1);
        uint64_t address = strtoull(fields[1], NULL, 10);

        if (strcmp(fields[0], "work"))
            check_directive(&run, fields[0], address);
        else
            check_work(&run, address);
    }
    psc_symbols_destroy(run.symbols);
    assert_int_equal(run.reached, marks->len);
}

static void check(const char *compiler, const char *file)
{
    static const char *const levels[] = {"-O0", "-O2"};

    need(compiler);
    if (!psc_symbols_can_decode())
        skip();
    for (size_t i = 0; i < G_N_ELEMENTS(levels); i++) {
        g_autofree char *variant = g_strjoin(" ", compiler, "-g", levels[i], NULL);

        build(variant, file);
        check_run(variant, file, "OMP_NUM_THREADS=1 ./program");
        check_run(variant, file, "OMP_NUM_THREADS=1 SKIP_SINGLES=1 ./program");
    }
}

static void directives_with_gcc(void **state G_GNUC_UNUSED)
{
    check("gcc", "openmp.c");
    check("g++", "openmp.cpp");
}

static void directives_with_clang(void **state G_GNUC_UNUSED)
{
    need("clang");
    if (!*shell("echo 'int main() {}' | clang -fopenmp -xc - -o program && echo linked || :"))
        skip();
    check("clang", "openmp.c");
    check("clang++", "openmp.cpp");
}

static void directives_with_gfortran(void **state G_GNUC_UNUSED)
{
    check("gfortran", "openmp.f90");
    check("gfortran", "openmp.f");
}

static struct psc_place first_entry(void)
{
    const char *address = shell("OMP_NUM_THREADS=1 ./program | grep ^entry | cut -f2");
    struct psc_symbols *symbols = psc_symbols_create();
    struct psc_place place =
        psc_symbols_locate_entry(symbols, program, strtoull(address, NULL, 10));

    psc_symbols_destroy(symbols);
    assert_int_equal(place.offset, place.line ? 0 : strtoull(address, NULL, 10));
    return place;
}

static void an_entry_with_less_and_less_to_go_by(void **state G_GNUC_UNUSED)
{
    g_autoptr(GArray) marks = read_marks("openmp.c");

    need("gcc");
    build("gcc -g -O2", "openmp.c");
    shell("touch -t 197101010000 program");
    assert_int_equal(first_entry().line, g_array_index(marks, struct mark, 0).line);
    assert_null(first_entry().call);
    shell("strip --strip-debug program");
    assert_string_equal(first_entry().function, "constructs");
    assert_null(first_entry().file);
    shell("strip program");
    assert_null(first_entry().function);
}

static void atomics_and_starts_in_a_stripped_file(void **state G_GNUC_UNUSED)
{
#ifndef __x86_64__
    skip();
#endif
    char *text = (char *)shell("cc -s -fpie -pie \"$S/atomics.c\" -o program; ./program");
    struct psc_symbols *symbols = psc_symbols_create();
    int count = 0;

    for (; *text; text++, count++) {
        bool is_atomic = strtol(text, &text, 10) && psc_symbols_can_decode();
        uint64_t address = strtoull(text, &text, 10);

        assert_int_equal(psc_symbols_is_atomic(symbols, program, address), is_atomic);
        assert_int_equal(psc_symbols_function_start(symbols, program, address),
                         strtoull(text, &text, 10));
    }
    assert_true(count > 10);
    assert_int_equal(psc_symbols_function_start(symbols, program, 1), 0);
    assert_int_equal(psc_symbols_function_start(symbols, program, UINT32_MAX), 0);
    assert_int_equal(psc_symbols_function_start(symbols, "/no/such/file", 4096), 0);
    assert_false(psc_symbols_is_atomic(symbols, "/no/such/file", 4096));
    psc_symbols_destroy(symbols);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(directives_with_gcc),
        cmocka_unit_test(directives_with_clang),
        cmocka_unit_test(directives_with_gfortran),
        cmocka_unit_test(an_entry_with_less_and_less_to_go_by),
        cmocka_unit_test(atomics_and_starts_in_a_stripped_file),
    };

    return cmocka_run_group_tests(tests, make_folder, remove_folder);
}

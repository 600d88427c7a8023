/* Compiles the programs of tests/programs/symbols, which log where their own MPI calls are. */
#include "agents/symbols.h"
#include "agents/symbols/files.h"
#include "agents/symbols/names.h"
#include "tests/unit/workshop.h"

#include <arpa/inet.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

struct logged_call {
    const char *call;
    uint64_t address;
    int line; /* negative where it may also be unknown */
    const char *function;
};

enum {
    CALLS_IN_C = 10
};

static GArray *build_and_run(const char *compiler, const char *flags, const char *files)
{
    g_autofree char *commands =
        g_strdup_printf("%s %s %s log.o -o program; ./program", compiler, flags, files);
    g_auto(GStrv) lines = g_strsplit(shell(commands), "\n", -1);
    GArray *calls = g_array_new(FALSE, FALSE, sizeof(struct logged_call));

    for (char **line = lines; *line && **line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, "\t", -1);
        struct logged_call call = {psc_intern(fields[0]), strtoull(fields[1], NULL, 10),
                                   (int)strtol(fields[2], NULL, 10), psc_intern(fields[3])};

        g_array_append_val(calls, call);
    }
    return calls;
}

static GArray *build_c(const char *flags)
{
    need("mpicc.openmpi");
    return build_and_run("mpicc.openmpi", flags, "\"$S/calls.c\" \"$S/other_unit.c\"");
}

static struct psc_place locate(const char *module, const struct logged_call *call)
{
    struct psc_symbols *symbols = psc_symbols_create();
    struct psc_place place = psc_symbols_locate(symbols, module, call->address, call->call);
    struct psc_place again = psc_symbols_locate(symbols, module, call->address, call->call);

    psc_symbols_destroy(symbols);
    assert_true(psc_place_equal(&place, &again));
    assert_ptr_equal(place.call, call->call);
    assert_ptr_equal(place.module, psc_intern(module));
    assert_int_equal(place.offset, place.line ? 0 : call->address);
    return place;
}

static void assert_located(const GArray *calls, guint count, const char *variant)
{
    assert_int_equal(calls->len, count);
    for (guint i = 0; i < calls->len; i++) {
        const struct logged_call *call = &g_array_index(calls, struct logged_call, i);
        struct psc_place place = locate(program, call);
        bool is_right = (int)place.line == abs(call->line) || (call->line < 0 && !place.line);

        if (!is_right || place.function != call->function)
            fail_msg("%s: %s of %s, line %d, was found in %s", variant, call->call, call->function,
                     call->line, psc_place_describe(&place));
        g_autofree char *parent = g_path_get_dirname(place.file);
        assert_string_equal(parent, sources);
    }
}

static void assert_only_offsets(const char *module, const GArray *calls)
{
    for (guint i = 0; i < calls->len; i++) {
        struct psc_place place = locate(module, &g_array_index(calls, struct logged_call, i));

        assert_null(place.function);
        assert_null(place.file);
        assert_int_equal(place.line, 0);
    }
}

static void check(const char *compiler, const char *flags, const char *files, guint count)
{
    g_autoptr(GArray) calls = build_and_run(compiler, flags, files);
    g_autofree char *variant = g_strjoin(" ", compiler, flags, NULL);

    assert_located(calls, count, variant);
}

static void c_with_gcc(void **state G_GNUC_UNUSED)
{
    static const char *const variants[] = {
        "-g -O0",
        "-g -O2 -fopenmp",
        "-g -O3 -no-pie -fno-pie",
        "-gdwarf-4 -O2 -gz",
        "-g -O2 -fno-plt",
        "-g -O2 -gsplit-dwarf",
        "-g -O2 -flto",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
        g_autoptr(GArray) calls = build_c(variants[i]);

        assert_located(calls, CALLS_IN_C, variants[i]);
    }
}

static void c_with_clang(void **state G_GNUC_UNUSED)
{
    static const char *const variants[] = {"-g -O0", "-g -O2", "-gdwarf-4 -O2 -no-pie"};

    need("mpicc.openmpi");
    need("clang");
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++)
        check("OMPI_CC=clang mpicc.openmpi", variants[i], "\"$S/calls.c\" \"$S/other_unit.c\"",
              CALLS_IN_C);
}

static void relative_source_paths_become_absolute(void **state G_GNUC_UNUSED)
{
    need("mpicc.openmpi");
    check("here=$(realpath --relative-to=. \"$S\"); mpicc.openmpi", "-g -O2",
          "\"$here/calls.c\" \"$here/other_unit.c\"", CALLS_IN_C);
}

static void one_of_two_tail_calls_is_not_guessed(void **state G_GNUC_UNUSED)
{
    need("mpicc.openmpi");
    check("mpicc.openmpi", "-g -O2", "\"$S/two_tails.c\" \"$S/other_unit.c\"", 1);
}

static void cpp_with_gcc(void **state G_GNUC_UNUSED)
{
    need("mpicxx.openmpi");
    check("mpicxx.openmpi", "-g -O0", "\"$S/calls.cpp\"", 4);
    check("mpicxx.openmpi", "-g -O2", "\"$S/calls.cpp\"", 5);
    need("mpicxx.mpich");
    check("mpicxx.mpich", "-g -O2", "\"$S/calls.cpp\"", 5);
}

static void cpp_with_clang(void **state G_GNUC_UNUSED)
{
    need("mpicxx.openmpi");
    need("clang++");
    check("OMPI_CXX=clang++ mpicxx.openmpi", "-g -O2", "\"$S/calls.cpp\"", 5);
}

static void fortran(void **state)
{
    static const char *const variants[] = {
        "-g -O0 -DMPIF_H",
        "-g -O2 -DMPIF_H",
        "-g -O0 -DUSE_MPI",
        "-g -O2 -DUSE_MPI",
        "-g -O0 -DUSE_MPI_F08",
        "-g -O2 -DUSE_MPI_F08",
        "-g -O2 -DUSE_MPI -fopenmp -fno-inline",
    };
    const char *compiler = *state;

    need(compiler);
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++)
        check(compiler, variants[i], "\"$S/calls.F90\"", 11);
    check(compiler, "-g -O2", "\"$S/fixed_form.F\"", 2);
}

static void source_changed_after_the_build_is_ignored(void **state G_GNUC_UNUSED)
{
    need("mpif90.openmpi");
    shell("cp \"$S/fixed_form.F\" edited.F");
    g_autoptr(GArray) calls = build_and_run("mpif90.openmpi", "-g", "edited.F");
    const struct logged_call *call = &g_array_index(calls, struct logged_call, 0);

    assert_int_equal(locate(program, call).line, call->line);
    shell("sed -i 1iC edited.F; touch -d tomorrow edited.F");
    /* The line table's own answer: the statement's last line. */
    assert_int_equal(locate(program, call).line, call->line + 2);
}

static void debug_link_is_followed_to_the_same_build_only(void **state G_GNUC_UNUSED)
{
    static const char *const variants[] = {"-g -O2 -Wl,--build-id", "-g -O2 -Wl,--build-id=none"};

    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
        shell("rm -rf .debug; mkdir .debug");
        g_autoptr(GArray) calls = build_c(variants[i]);

        shell("objcopy --only-keep-debug --compress-debug-sections program split;"
              "objcopy --strip-all --add-gnu-debuglink=split program");
        assert_located(calls, CALLS_IN_C, variants[i]);
        shell("mv split .debug");
        assert_located(calls, CALLS_IN_C, variants[i]);
        shell("mpicc.openmpi -g -O1 \"$S/calls.c\" \"$S/other_unit.c\" log.o -o .debug/split");
        assert_only_offsets(program, calls);
    }
}

static void debug_file_is_found_by_build_id(void **state G_GNUC_UNUSED)
{
    g_array_unref(build_c("-g -Wl,--build-id=0xabcdef01"));
    struct psc_elf_file *module = psc_elf_file_open(program);

    assert_null(psc_elf_file_open_debug(module, program, folder));
    shell("mkdir -p .build-id/ab; objcopy --only-keep-debug program .build-id/ab/cdef01.debug");
    struct psc_elf_file *debug = psc_elf_file_open_debug(module, program, folder);
    assert_non_null(debug);
    psc_elf_file_close(debug);
    psc_elf_file_close(module);
}

static void debuginfod_is_not_asked(void **state G_GNUC_UNUSED)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    g_autoptr(GArray) calls = build_c("-O2 -s -Wl,--build-id");
    int server = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);

    assert_int_equal(bind(server, (struct sockaddr *)&address, size), 0);
    assert_int_equal(listen(server, SOMAXCONN), 0);
    assert_int_equal(getsockname(server, (struct sockaddr *)&address, &size), 0);
    g_autofree char *url = g_strdup_printf("http://127.0.0.1:%d", ntohs(address.sin_port));
    g_setenv("DEBUGINFOD_URLS", url, TRUE);
    g_setenv("DEBUGINFOD_TIMEOUT", "1", TRUE);
    g_setenv("DEBUGINFOD_CACHE_PATH", folder, TRUE);
    assert_only_offsets(program, calls);
    g_unsetenv("DEBUGINFOD_URLS");
    assert_int_equal(accept(server, NULL, NULL), -1);
    close(server);
}

static void without_debug_information_the_symbol_remains(void **state G_GNUC_UNUSED)
{
    g_autoptr(GArray) calls = build_c("-O2 -fno-optimize-sibling-calls -fopenmp");

    for (guint i = 0; i < calls->len; i++) {
        const struct logged_call *call = &g_array_index(calls, struct logged_call, i);
        struct psc_place place = locate(program, call);
        bool is_inlined = !strcmp(call->function, "inner") || !strcmp(call->function, "outer");

        assert_string_equal(place.function, is_inlined ? "main" : call->function);
        assert_null(place.file);
    }
}

static void stripped_module_names_no_neighbour(void **state G_GNUC_UNUSED)
{
    g_autoptr(GArray) calls = build_c("-O0 -s -rdynamic");

    for (guint i = 0; i < calls->len; i++) {
        const struct logged_call *call = &g_array_index(calls, struct logged_call, i);
        struct psc_place place = locate(program, call);

        if (!strcmp(call->function, "cloned"))
            assert_null(place.function);
        else
            assert_non_null(place.function);
    }
}

static void unreadable_modules_give_offsets(void **state G_GNUC_UNUSED)
{
    static const char *const names[] = {"deleted", "empty", "text", "fifo", "header", "."};
    g_autoptr(GArray) calls = build_c("-g");

    shell(": >empty; cp \"$S/log.c\" text; mkfifo fifo; head -c 100 program >header");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(folder, names[i], NULL);

        assert_only_offsets(path, calls);
    }
}

static void damaged_modules_still_give_a_place(void **state G_GNUC_UNUSED)
{
    g_autoptr(GArray) calls = build_c("-g -O2");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree char *whole = NULL;
    size_t size = 0;

    assert_true(g_file_get_contents(program, &whole, &size, NULL));
    for (int round = 0; round < 200; round++) {
        g_autofree char *bytes = g_memdup2(whole, size);

        /* The DWARF, the symbols and the section headers are in the second half. */
        for (int i = 0; i < 20; i++)
            bytes[g_rand_int_range(random, size / 2, size)] = (char)g_rand_int(random);
        assert_true(g_file_set_contents_full(program, bytes, size, 0, 0600, NULL));
        for (guint i = 0; i < calls->len; i++)
            locate(program, &g_array_index(calls, struct logged_call, i));
    }
}

static void symbols_read_as_the_user_wrote_them(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {"solve.constprop.0.isra.0", "solve"},
        {"solve.part.0.cold", "solve"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"_ZN4mesh4Halo8exchangeEid._omp_fn.0", "mesh::Halo::exchange"},
        {"_ZN4mesh4nameB5cxx11Ev", "mesh::name"},
        {"_ZZN4mesh3runEPFviEENKUliE_clEi", "mesh::run::{lambda(int)#1}::operator()"},
        {"_ZN12_GLOBAL__N_14waitEv", "(anonymous namespace)::wait"},
        {"__halo_MOD_exchange.constprop.0", "halo::exchange"},
        {"__halo.details_MOD_pack", "halo::pack"},
        {"_Znonsense", "_Znonsense"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_string_equal(psc_name_of_symbol(cases[i][0]), cases[i][1]);
}

static int prepare(void **state)
{
    if (make_folder(state))
        return -1;
    shell("cc -D_GNU_SOURCE -c \"$S/log.c\"");
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(c_with_gcc),
        cmocka_unit_test(c_with_clang),
        cmocka_unit_test(relative_source_paths_become_absolute),
        cmocka_unit_test(one_of_two_tail_calls_is_not_guessed),
        cmocka_unit_test(cpp_with_gcc),
        cmocka_unit_test(cpp_with_clang),
        {"fortran_with_open_mpi", fortran, NULL, NULL, "mpif90.openmpi"},
        {"fortran_with_mpich", fortran, NULL, NULL, "mpif90.mpich"},
        cmocka_unit_test(source_changed_after_the_build_is_ignored),
        cmocka_unit_test(debug_link_is_followed_to_the_same_build_only),
        cmocka_unit_test(debug_file_is_found_by_build_id),
        cmocka_unit_test(debuginfod_is_not_asked),
        cmocka_unit_test(without_debug_information_the_symbol_remains),
        cmocka_unit_test(stripped_module_names_no_neighbour),
        cmocka_unit_test(unreadable_modules_give_offsets),
        cmocka_unit_test(damaged_modules_still_give_a_place),
        cmocka_unit_test(symbols_read_as_the_user_wrote_them),
    };

    return cmocka_run_group_tests(tests, prepare, remove_folder);
}

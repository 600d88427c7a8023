/* Unwinds copies of this program's own stack, and compares with glibc's backtrace. */
#include "agents/unwind.h"

#include <execinfo.h>
#include <glib.h>
#include <link.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <ucontext.h>

#include <cmocka.h>

enum {
    CAPACITY = 64
};

static struct psc_stack_sample sample;
static void *truth[CAPACITY];
static size_t true_count;

static size_t stack_above(const char *address)
{
    pthread_attr_t attributes;
    void *lowest = NULL;
    size_t size = 0;

    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
    return (char *)lowest + size - address;
}

static __attribute__((noinline)) void take_sample(void)
{
    ucontext_t context;

    getcontext(&context);
#ifdef __x86_64__
    static const int by_dwarf_number[][2] = {{3, REG_RBX},  {6, REG_RBP},  {7, REG_RSP},
                                             {12, REG_R12}, {13, REG_R13}, {14, REG_R14},
                                             {15, REG_R15}};
    for (size_t i = 0; i < G_N_ELEMENTS(by_dwarf_number); i++)
        sample.registers[by_dwarf_number[i][0]] = context.uc_mcontext.gregs[by_dwarf_number[i][1]];
    sample.pc = context.uc_mcontext.gregs[REG_RIP];
    sample.address = context.uc_mcontext.gregs[REG_RSP];
#else
    skip();
#endif
    sample.size = MIN(stack_above((char *)sample.address), PSC_STACK_BYTES);
    memcpy(sample.bytes, (void *)sample.address, sample.size);
    true_count = backtrace(truth, CAPACITY);
}

static int compare_and_sample(const void *left G_GNUC_UNUSED, const void *right G_GNUC_UNUSED)
{
    take_sample();
    return 0;
}

/* The stack passes through libc, and through a frame whose size only its frame pointer gives. */
static __attribute__((noinline)) void sample_inside_libc(size_t count)
{
    char *items = memset(g_alloca(count), 0, count);

    qsort(items, count, 1, compare_and_sample);
}

struct loading {
    struct psc_unwinder *unwinder;
    const char *library; /* stands in for every library's path, unless NULL */
};

static int add_module(struct dl_phdr_info *module, size_t size G_GNUC_UNUSED, void *data)
{
    const struct loading *loading = data;
    const char *library = loading->library ? loading->library : module->dlpi_name;

    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        uint64_t start = module->dlpi_addr + segment->p_vaddr;

        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
            psc_unwinder_add_module(loading->unwinder,
                                    *module->dlpi_name ? library : "/proc/self/exe",
                                    module->dlpi_addr, start, start + segment->p_memsz);
    }
    return 0;
}

static void add_modules(struct psc_unwinder *unwinder, const char *library)
{
    dl_iterate_phdr(add_module, &(struct loading){unwinder, library});
}

/* Returns how many addresses there are, having checked that each is true. */
static size_t unwind_truly(struct psc_unwinder *unwinder, size_t capacity)
{
    uint64_t addresses[CAPACITY];
    size_t count = psc_unwind(unwinder, &sample, addresses, capacity);

    assert_in_range(count, 1, MIN(true_count, capacity));
    assert_int_equal(addresses[0], sample.pc);
    for (size_t i = 1; i < count; i++)
        assert_int_equal(addresses[i], (uintptr_t)truth[i]);
    return count;
}

static void finds_every_caller(void **state)
{
    sample_inside_libc(2);
    assert_int_equal(unwind_truly(*state, CAPACITY), true_count);
    assert_int_equal(unwind_truly(*state, 3), 3);
    assert_int_equal(psc_unwind(*state, &sample, NULL, 0), 0);
}

static void stops_where_the_copy_ends(void **state)
{
    size_t count = CAPACITY;

    sample_inside_libc(2);
    while (sample.size) {
        sample.size -= MIN(sample.size, 28);
        size_t fewer = unwind_truly(*state, CAPACITY);
        assert_true(fewer <= count);
        count = fewer;
    }
    assert_int_equal(count, 1);
}

static void stops_at_a_module_without_tables(void **state)
{
    static const char *const paths[] = {"/no/such/file", "/dev/null", "/proc/self/maps"};

    sample_inside_libc(2);
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        add_modules(*state, paths[i]);
        /* The sample, the comparison, and the return into libc. */
        assert_int_equal(unwind_truly(*state, CAPACITY), 3);
    }
    add_modules(*state, NULL);
    assert_int_equal(unwind_truly(*state, CAPACITY), true_count);
}

static void survives_garbage(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    uint64_t addresses[CAPACITY];

    sample_inside_libc(2);
    for (int round = 0; round < 2000; round++) {
        uint64_t near = (uintptr_t)truth[round % true_count] + g_rand_int_range(random, -64, 64);
        uint64_t word = round % 3 ? near : sample.address + g_rand_int_range(random, -64, 40000);

        memcpy(sample.bytes + 8 * (size_t)g_rand_int_range(random, 0, 256), &word, sizeof word);
        sample.registers[g_rand_int_range(random, 0, PSC_STACK_REGISTERS)] = word;
        sample.pc = near;
        sample.size = round % 2 ? UINT64_MAX : g_rand_int(random) % PSC_STACK_BYTES;
        assert_in_range(psc_unwind(*state, &sample, addresses, CAPACITY), 1, CAPACITY);
        assert_int_equal(addresses[0], near);
    }
}

static int create(void **state)
{
    *state = psc_unwinder_create();
    add_modules(*state, NULL);
    return 0;
}

static int destroy(void **state)
{
    psc_unwinder_destroy(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(finds_every_caller, create, destroy),
        cmocka_unit_test_setup_teardown(stops_where_the_copy_ends, create, destroy),
        cmocka_unit_test_setup_teardown(stops_at_a_module_without_tables, create, destroy),
        cmocka_unit_test_setup_teardown(survives_garbage, create, destroy),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

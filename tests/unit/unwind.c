/* Unwinds copies of this program's own stack, and compares with glibc's backtrace. */
#include "agents/unwind.h"

#include <execinfo.h>
#include <glib.h>
#include <link.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <ucontext.h>

#include <cmocka.h>

enum {
    CAPACITY = 64
};

static struct psc_stack_sample sample;
static void *truth[CAPACITY];
static size_t true_count;

static size_t stack_top(void)
{
    pthread_attr_t attributes;
    void *lowest = NULL;
    size_t size = 0;

    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
    return (size_t)lowest + size;
}

static void copy_context(const ucontext_t *context G_GNUC_UNUSED, size_t top)
{
#ifdef __x86_64__
    static const int by_dwarf_number[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                          REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                          REG_R12, REG_R13, REG_R14, REG_R15};
    for (size_t i = 0; i < G_N_ELEMENTS(by_dwarf_number); i++)
        sample.registers[i] = context->uc_mcontext.gregs[by_dwarf_number[i]];
    sample.pc = context->uc_mcontext.gregs[REG_RIP];
    sample.address = context->uc_mcontext.gregs[REG_RSP];
#else
    skip();
#endif
    sample.size = MIN(top - sample.address, PSC_STACK_BYTES);
    memcpy(sample.bytes, (void *)sample.address, sample.size);
}

static __attribute__((noinline)) void take_sample(void)
{
    ucontext_t context = {0};

    getcontext(&context);
    copy_context(&context, stack_top());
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

static struct {
    struct psc_unwinder *unwinder;
    size_t stack_top;
    int steps;
    int in_vdso;
    int wrong;
} stepping;

/* Runs after each instruction. backtrace sees this handler and the signal's frame on top. */
static void check_step(int signal G_GNUC_UNUSED, siginfo_t *info G_GNUC_UNUSED, void *context)
{
    uint64_t addresses[CAPACITY];

    copy_context(context, stepping.stack_top);
    true_count = backtrace(truth, CAPACITY);
    size_t count = psc_unwind(stepping.unwinder, &sample, addresses, CAPACITY);
    stepping.wrong += count + 2 != true_count || memcmp(addresses, truth + 2, count * 8);
    stepping.in_vdso += sample.pc - getauxval(AT_SYSINFO_EHDR) < 16384;
    stepping.steps++;
}

/* Flips the processor's trap flag. */
void toggle_stepping(void);
#ifdef __x86_64__
__asm__(".pushsection .text; toggle_stepping: .cfi_startproc; pushfq; .cfi_adjust_cfa_offset 8;"
        "xorq $0x100, (%rsp); popfq; .cfi_adjust_cfa_offset -8; ret; .cfi_endproc; .popsection");
#else
void toggle_stepping(void)
{
}
#endif

/* Prologues, epilogues, linker stubs, the lazy binder, libc and the vdso. */
static void starts_from_every_instruction(void **state)
{
    struct sigaction action = {.sa_sigaction = check_step, .sa_flags = SA_SIGINFO};
    struct timespec now;
    char text[32];

    take_sample();
    stepping.unwinder = *state;
    stepping.stack_top = stack_top();
    sigaction(SIGTRAP, &action, NULL);
    toggle_stepping();
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    snprintf(text, sizeof text, "%ld", now.tv_nsec);
    toggle_stepping();
    assert_true(stepping.steps > 100);
    assert_true(stepping.in_vdso > 0 || !getauxval(AT_SYSINFO_EHDR));
    assert_int_equal(stepping.wrong, 0);
}

static void sample_in_handler(int signal G_GNUC_UNUSED)
{
    take_sample();
}

static void passes_through_a_signal_frame(void **state)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = sample_in_handler}, NULL);
    raise(SIGUSR1);
    assert_int_equal(unwind_truly(*state, CAPACITY), true_count);
}

static unsigned count_open_files(void)
{
    g_autoptr(GDir) files = g_dir_open("/proc/self/fd", 0, NULL);
    unsigned count = 0;

    while (g_dir_read_name(files))
        count++;
    return count;
}

static void unwinders_share_files(void **state)
{
    struct psc_unwinder *first = psc_unwinder_create();

    sample_inside_libc(2);
    add_modules(first, NULL);
    unwind_truly(first, CAPACITY);
    unsigned open_files = count_open_files();
    unwind_truly(*state, CAPACITY);
    assert_int_equal(count_open_files(), open_files);
    psc_unwinder_destroy(first);
    assert_int_equal(unwind_truly(*state, CAPACITY), true_count);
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
        cmocka_unit_test_setup_teardown(starts_from_every_instruction, create, destroy),
        cmocka_unit_test_setup_teardown(passes_through_a_signal_frame, create, destroy),
        cmocka_unit_test_setup_teardown(unwinders_share_files, create, destroy),
        cmocka_unit_test_setup_teardown(survives_garbage, create, destroy),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Samples child processes, and compares with the processor time that the kernel counts for them. */
#include "agents/sampler/sampler.h"
#include "common/clock.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

enum {
    MS = 1000000,
    NOBODY = 65534,
    STACK_MARK = 0x57ac,
};

struct sums {
    int64_t with_stack;
    int64_t dropped;
    int64_t count;
    int64_t at_marks; /* samples that show the registers and stack that the child set up */
    int64_t last_time;
};

static pid_t child;

/* Each register holds its DWARF number. */
static void spin(void)
{
#ifdef __x86_64__
    __asm__ volatile("mov $0, %%eax; mov $1, %%edx; mov $2, %%ecx; mov $3, %%ebx; mov $4, %%esi;"
                     "mov $5, %%edi; mov $6, %%ebp; mov $8, %%r8; mov $9, %%r9; mov $10, %%r10;"
                     "mov $11, %%r11; mov $12, %%r12; mov $13, %%r13; mov $14, %%r14;"
                     "mov $15, %%r15; pushq %0; 1: jmp 1b" ::"i"(STACK_MARK));
#endif
    _exit(0);
}

static bool shows_marks(const struct psc_stack_sample *stack)
{
    const uint64_t mark = STACK_MARK;

    for (uint64_t i = 0; i < 16; i++)
        if (stack->registers[i] != (i == 7 ? stack->address : i))
            return false;
    /* The child has our code, and is at a jump to itself. */
    return stack->size >= sizeof mark && !memcmp(stack->bytes, &mark, sizeof mark) &&
           !memcmp((const void *)stack->pc, "\xeb\xfe", 2);
}

static void add(const struct psc_sample *sample, void *context)
{
    struct sums *sums = context;

    assert_in_range(sample->time, sums->last_time, psc_now_ns());
    sums->last_time = sample->time;
    *(sample->stack ? &sums->with_stack : &sums->dropped) += sample->weight;
    sums->count += !!sample->stack;
    sums->at_marks += sample->stack && shows_marks(sample->stack);
}

static int64_t child_time(void)
{
    struct timespec time = {0};
    clockid_t clock = 0;

    clock_getcpuclockid(child, &clock);
    clock_gettime(clock, &time);
    return time.tv_sec * 1000 * MS + time.tv_nsec;
}

static void stop_child(void)
{
    kill(child, SIGSTOP);
    waitpid(child, NULL, WUNTRACED);
}

/* Returns how long it really ran. */
static int64_t run_child(int64_t ns)
{
    int64_t before = child_time();

    kill(child, SIGCONT);
    while (child_time() - before < ns)
        g_usleep(1000);
    stop_child();
    return child_time() - before;
}

static struct psc_sampler *create_or_skip(int64_t period)
{
    GError *error = NULL;
    struct psc_sampler *sampler = psc_sampler_create(child, child, period, &error);

    if (!sampler && g_regex_match_simple("forbids|lacks|only on", error->message, 0, 0)) {
        print_message("No samples can be taken: %s\n", error->message);
        g_clear_error(&error);
        skip();
    }
    assert_non_null(sampler);
    return sampler;
}

/* Wide, since a virtual machine's host may take the processor away between two samples. */
static void assert_near(int64_t weight, int64_t truth)
{
    assert_in_range(weight, truth * 3 / 4, truth * 4 / 3);
}

static void samples_show_registers_stack_and_time(void **state G_GNUC_UNUSED)
{
    struct psc_sampler *sampler = create_or_skip(2 * MS);
    struct sums sums = {.last_time = psc_now_ns()};
    int64_t truth = 0;

    for (int i = 0; i < 15; i++) {
        truth += run_child(10 * MS);
        psc_sampler_read(sampler, add, &sums);
    }
    assert_near(sums.with_stack + sums.dropped, truth);
    assert_int_equal(sums.with_stack, sums.count * 2 * MS);
    assert_true(sums.count > 15);
    assert_int_equal(sums.at_marks, sums.count);
    psc_sampler_destroy(sampler);
}

static void unread_samples_keep_their_weight_even_after_the_end(void **state G_GNUC_UNUSED)
{
    struct psc_sampler *sampler = create_or_skip(MS);
    int64_t patience = psc_sampler_patience(sampler);
    struct sums sums = {0};
    struct utsname system;
    int64_t truth = run_child(4 * patience);

    psc_sampler_read(sampler, add, &sums);
    assert_int_equal(sums.with_stack, patience);
    truth += run_child(4 * patience);
    kill(child, SIGKILL);
    waitid(P_PID, child, &(siginfo_t){0}, WEXITED | WNOWAIT);
    psc_sampler_read(sampler, add, &sums);
    psc_sampler_destroy(sampler);
    /* Older kernels never tell of the last loss. */
    if (uname(&system) || strtol(system.release, NULL, 10) < 6)
        skip();
    assert_near(sums.with_stack + sums.dropped, truth);
}

static void weights_follow_the_period(void **state G_GNUC_UNUSED)
{
    struct psc_sampler *sampler = create_or_skip(20 * MS);
    struct sums sums = {0};
    int64_t truth = run_child(50 * MS);

    /* None of these periods runs out. */
    for (int i = 0; i < 10; i++) {
        psc_sampler_set_period(sampler, (1000 + i) * MS);
        truth += run_child(8 * MS);
    }
    psc_sampler_set_period(sampler, MS);
    truth += run_child(10 * MS);
    psc_sampler_read(sampler, add, &sums);
    assert_near(sums.with_stack + sums.dropped, truth);
    psc_sampler_destroy(sampler);
}

static void a_thread_must_be_of_the_process(void **state G_GNUC_UNUSED)
{
    g_autoptr(GError) error = NULL;

    psc_sampler_destroy(create_or_skip(MS));
    assert_null(psc_sampler_create(getpid(), child, MS, &error));
    assert_true(g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOENT));
}

static void warming_up_ends(void **state G_GNUC_UNUSED)
{
    for (int i = 0; i < 10000 && !psc_sampler_warm_up(); i++)
        g_usleep(1000);
    assert_true(psc_sampler_warm_up());
}

/* Creates samplers in a hindered process of an ordinary user, until one fails with that text. */
static void assert_refused(void (*hinder)(void), const char *text, int successes)
{
    int status = -1;

    psc_sampler_destroy(create_or_skip(MS));
    pid_t hindered = fork();
    if (!hindered) {
        GError *error = NULL;
        int count = 0;

        if (!getuid() && setuid(NOBODY))
            _exit(1);
        hinder();
        while (psc_sampler_create(getpid(), getpid(), 1000 * MS, &error))
            count++;
        if (!strstr(error->message, text) || count < successes)
            _exit(fprintf(stderr, "after %d samplers: %s\n", count, error->message));
        _exit(0);
    }
    waitpid(hindered, &status, 0);
    assert_int_equal(status, 0);
}

static void allow_few_files(void)
{
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, 3});
}

static void allow_little_locked_memory(void)
{
    struct rlimit files;

    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){0, 0});
}

static void filter_the_system_call(void)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };

    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){G_N_ELEMENTS(filter), filter});
}

static void refusals_name_their_cause(void **state G_GNUC_UNUSED)
{
    g_autofree char *level = NULL;

    g_file_get_contents("/proc/sys/kernel/perf_event_paranoid", &level, NULL, NULL);
    /* Above, users get no samples; below, any amount of locked memory. */
    if (!level || !strchr("012", *level))
        skip();
    assert_refused(filter_the_system_call, "seccomp", 0);
    assert_refused(allow_few_files, "ulimit -n", 0);
    /* With two processors, only three rings of the full size would fit. */
    assert_refused(allow_little_locked_memory, "ulimit -l", 5);
}

static int start_child(void **state G_GNUC_UNUSED)
{
    child = fork();
    if (!child) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        spin();
    }
    if (child < 0)
        return -1;
#ifdef __x86_64__
    run_child(2 * MS);
#endif
    return 0;
}

static int end_child(void **state G_GNUC_UNUSED)
{
    kill(child, SIGKILL);
    return waitpid(child, NULL, 0) == child ? 0 : -1;
}

#define WITH_CHILD(test) cmocka_unit_test_setup_teardown(test, start_child, end_child)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_CHILD(samples_show_registers_stack_and_time),
        WITH_CHILD(unread_samples_keep_their_weight_even_after_the_end),
        WITH_CHILD(weights_follow_the_period),
        WITH_CHILD(a_thread_must_be_of_the_process),
        WITH_CHILD(refusals_name_their_cause),
        cmocka_unit_test(warming_up_ends),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "agents/sampler/event.h"

#include "common/error.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    LARGEST_RING = 256 << 10,
    SMALLEST_RING = 32 << 10,
    /* A ring takes no more than this part of the locked memory that is left. */
    RING_SHARE = 16,
    /* The general registers and the instruction pointer, without flags and segments. */
    REGISTER_MASK = 0xff01ff,
    /* PERF_FORMAT_LOST, which headers before Linux 6.0 lack. */
    FORMAT_LOST = 1 << 4,
    HIGHEST_PARANOIA = 2,
};

#ifdef __x86_64__
static const bool IS_SUPPORTED = true;
#else
static const bool IS_SUPPORTED = false;
#endif

/* By all the rings of this process. */
static int64_t locked_bytes;

static long kernel_setting(const char *name)
{
    g_autofree char *path = g_build_filename("/proc/sys/kernel", name, NULL);
    g_autofree char *text = NULL;

    return g_file_get_contents(path, &text, NULL, NULL) ? strtol(text, NULL, 10) : 0;
}

static bool fail_as_forbidden(int cause, GError **error)
{
    long level = kernel_setting("perf_event_paranoid");

    if (level > HIGHEST_PARANOIA)
        return psc_fail(error,
                        "kernel.perf_event_paranoid is %ld, which forbids them; ask the "
                        "administrator for `sysctl kernel.perf_event_paranoid=%d`",
                        level, HIGHEST_PARANOIA);
    if (cause == EACCES)
        return psc_fail(error, "the kernel denies access to the program; it may be setuid, have "
                               "capabilities, or be guarded by a security module");
    return psc_fail(error, "a seccomp filter or a security module forbids perf_event_open; in a "
                           "container, ask for that system call to be allowed");
}

static bool fail_to_open(int cause, pid_t thread, GError **error)
{
    switch (cause) {
    case ESRCH:
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT, "thread %d has ended", thread);
        return false;
    case EACCES:
    case EPERM:
        return fail_as_forbidden(cause, error);
    case ENOSYS:
        return psc_fail(error, "the kernel lacks perf_event_open, or a seccomp filter hides it");
    case EMFILE:
    case ENFILE:
        return psc_fail(error, "the agent ran out of file descriptors, of which each thread takes "
                               "one; raise `ulimit -n`");
    default:
        return psc_fail(error, "perf_event_open failed: %s", g_strerror(cause));
    }
}

static int open_task_clock(pid_t thread, int64_t period_ns, uint64_t read_format)
{
    struct perf_event_attr attributes = {
        .size = sizeof attributes,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = period_ns,
        .sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
        .sample_regs_user = REGISTER_MASK,
        .sample_stack_user = PSC_EVENT_STACK_BYTES,
        .read_format = read_format,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC_RAW,
        /* Nobody waits for a wake-up, and each would cost the thread another interrupt. */
        .watermark = 1,
        .wakeup_watermark = UINT32_MAX,
    };

    return (int)syscall(SYS_perf_event_open, &attributes, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

/* With a host's first event the kernel patches its scheduler, and waits until every processor has
 * seen that. This event stays open to keep it so, and costs nothing once its thread has ended. */
static void *hold_an_event(void *is_warm)
{
    open_task_clock(0, 0, 0);
    g_atomic_int_set((int *)is_warm, true);
    return NULL;
}

bool psc_event_warm_up(void)
{
    static bool was_started;
    static int is_warm;
    sigset_t all, before;
    pthread_t thread;

    if (was_started)
        return g_atomic_int_get(&is_warm);
    was_started = true;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&thread, NULL, hold_an_event, &is_warm))
        is_warm = true;
    else
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return g_atomic_int_get(&is_warm);
}

/* The kernel allows each user some for every processor, and each process its own limit on top. */
static int64_t lockable_bytes(void)
{
    static int64_t of_user;
    struct rlimit limit = {0};

    if (!of_user)
        of_user = kernel_setting("perf_event_mlock_kb") * 1024 * sysconf(_SC_NPROCESSORS_ONLN);
    getrlimit(RLIMIT_MEMLOCK, &limit);
    return of_user + (int64_t)MIN(limit.rlim_cur, INT32_MAX) - locked_bytes;
}

static size_t mapped_size(size_t ring_size)
{
    return getpagesize() + ring_size;
}

/* Rings shrink before the memory is gone, so that some is left for the threads to come. */
static bool map_ring(struct psc_event *event, GError **error)
{
    int64_t share = MAX(lockable_bytes() / RING_SHARE, SMALLEST_RING);

    for (size_t size = LARGEST_RING; size >= SMALLEST_RING; size /= 2) {
        if ((int64_t)size > share)
            continue;
        void *map = mmap(NULL, mapped_size(size), PROT_READ | PROT_WRITE, MAP_SHARED, event->fd, 0);
        if (map == MAP_FAILED)
            continue;
        event->control = map;
        event->ring = (unsigned char *)map + getpagesize();
        event->ring_size = size;
        locked_bytes += mapped_size(size);
        return true;
    }
    if (errno != EPERM)
        return fail_to_open(errno, 0, error);
    return psc_fail(error, "the locked memory for them ran out; raise `ulimit -l`, or ask the "
                           "administrator for a higher kernel.perf_event_mlock_kb");
}

/* The null signal is not sent. */
static bool is_thread_of(pid_t process, pid_t thread)
{
    return !syscall(SYS_tgkill, process, thread, 0) || errno == EPERM;
}

bool psc_event_open(struct psc_event *event, pid_t process, pid_t thread, int64_t period_ns,
                    GError **error)
{
    if (!IS_SUPPORTED)
        return psc_fail(error, "psc can sample only on x86-64");
    if (!is_thread_of(process, thread))
        return fail_to_open(ESRCH, thread, error);
    event->fd = open_task_clock(thread, period_ns, FORMAT_LOST);
    if (event->fd < 0 && errno == EINVAL)
        event->fd = open_task_clock(thread, period_ns, 0);
    if (event->fd < 0)
        return fail_to_open(errno, thread, error);
    /* Meanwhile the number may have passed to a thread of another process. */
    if (is_thread_of(process, thread) ? map_ring(event, error) : fail_to_open(ESRCH, thread, error))
        return true;
    close(event->fd);
    return false;
}

void psc_event_close(struct psc_event *event)
{
    munmap(event->control, mapped_size(event->ring_size));
    locked_bytes -= mapped_size(event->ring_size);
    close(event->fd);
}

bool psc_event_set_period(const struct psc_event *event, int64_t period_ns)
{
    return !ioctl(event->fd, PERF_EVENT_IOC_PERIOD, &period_ns);
}

struct psc_event_totals psc_event_totals(const struct psc_event *event)
{
    struct psc_event_totals totals = {0};

    return read(event->fd, &totals, sizeof totals) > 0 ? totals : (struct psc_event_totals){0};
}

#include "monitor/core/process.h"

#include "common/hash.h"
#include "monitor/core/knock.h"
#include "monitor/core/memory.h"
#include "monitor/core/modules.h"
#include "monitor/core/next.h"
#include "monitor/core/ring.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    SPIN_NS = 100,
    CLOCK_TRIALS = 16,
    /* For so long, a process that has an MPI library is expected to call MPI_Init. */
    MPI_PATIENCE_NS = 1000000000,
};

struct psc_process psc_process;

static int64_t started_ns;
static uint64_t started_tsc;
static bool is_expected;
static bool is_over; /* it has left, has failed to join, or is a forked copy */
static bool mpi_may_follow;
static struct psc_join membership;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static __attribute__((constructor)) void note_start(void)
{
    if (started_ns)
        return;
    started_ns = psc_now_ns();
    started_tsc = psc_ticks(true);
}

/* The kernel keeps time by the counter only if it is steady and agrees between processors. */
static bool kernel_trusts_tsc(void)
{
    char name[8] = "";
    int fd = open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                  O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return false;
    bool trusted = read(fd, name, sizeof name - 1) > 0 && strcmp(name, "tsc\n") == 0;
    close(fd);
    return trusted;
}

static void prepare(void)
{
    PSC_KEEP_ERRNO;

    note_start();
    psc_process.use_tsc = kernel_trusts_tsc();
    psc_process.started = psc_process.use_tsc ? started_tsc : (uint64_t)started_ns;
    is_expected = psc_knock_is_expected(&psc_process.wishes);
}

bool psc_process_prepare(void)
{
    static pthread_once_t prepared = PTHREAD_ONCE_INIT;

    pthread_once(&prepared, prepare);
    return is_expected;
}

/* Rough is enough: these only sort calls, and the agent converts the times. */
static void calibrate(void)
{
    double ticks_per_ns =
        (double)(psc_now() - psc_process.started) / (double)(psc_now_ns() - started_ns + 1);
    uint64_t began = psc_now();
    uint64_t now = began;

    for (int i = 0; i < CLOCK_TRIALS; i++)
        now = psc_now();
    psc_process.short_ticks = (uint64_t)(PSC_SHORT_NS * ticks_per_ns);
    psc_process.long_ticks = (uint64_t)(PSC_LONG_NS * ticks_per_ns);
    psc_process.spin_ticks = (uint64_t)(SPIN_NS * ticks_per_ns);
    psc_process.clock_ticks = (now - began) / CLOCK_TRIALS;
    if (psc_process.clock_ticks > psc_process.spin_ticks)
        psc_process.clock_ticks = 0; /* it was interrupted */
}

static void stop(void)
{
    is_over = true;
    psc_process.has_mpi = psc_process.has_joined = false;
    psc_process.segment = NULL;
}

static void start(void)
{
    struct psc_segment *segment = psc_memory_create();

    if (!segment)
        return;
    segment->pid = getpid();
    segment->use_tsc = psc_process.use_tsc;
    segment->serial.since = psc_process.started;
    segment->context_count = 1;
    calibrate();
    pthread_atfork(NULL, NULL, stop);
    psc_modules_publish_all(segment);
    psc_process.segment = segment;
}

static bool hand_over(struct psc_join *join)
{
    struct psc_segment *segment = *join->problem ? NULL : psc_process.segment;
    int fd = segment ? psc_memory_share(segment) : -1;

    if (fd >= 0) {
        segment->concurrent = psc_the_lock.needed;
        segment->joined = psc_now();
        segment->age_ns = psc_now_ns() - started_ns;
    } else if (!*join->problem) {
        snprintf(join->problem, sizeof join->problem, "it got no shared memory (%m)");
    }
    join->version = PSC_PROTOCOL_VERSION;
    bool joined = psc_knock_join(join, fd) && fd >= 0;
    if (fd >= 0)
        close(fd);
    if (joined) {
        membership = *join;
        psc_process.has_joined = true;
        psc_process.has_mpi = join->has_mpi;
    }
    return joined;
}

bool psc_process_join(struct psc_join *join)
{
    PSC_KEEP_ERRNO;
    bool is_measurable = !*join->problem;

    /* A forked copy shares its parent's segment, and may have the lock held. */
    if (is_over)
        return false;
    pthread_mutex_lock(&lock);
    mpi_may_follow = false;
    if (is_measurable && !psc_process.segment)
        start();
    bool joined = hand_over(join);
    if (is_measurable && !joined)
        stop();
    pthread_mutex_unlock(&lock);
    return joined;
}

static void join_alone(void)
{
    struct psc_join join = {
        .job = psc_hash((uint64_t)getpid(), (uint64_t)psc_now_ns()), .size = 1, .local_size = 1};

    if (!psc_process.has_joined && psc_process.wishes.openmp && !hand_over(&join))
        stop();
}

static bool must_wait_for_mpi(void)
{
    return mpi_may_follow &&
           psc_now() - psc_process.started < MPI_PATIENCE_NS / PSC_LONG_NS * psc_process.long_ticks;
}

bool psc_process_start_alone(void)
{
    if (is_over || !psc_process_prepare())
        return false;
    if (psc_process.segment && (!psc_process.wishes.openmp || must_wait_for_mpi()))
        return true;
    PSC_KEEP_ERRNO;
    bool sees_mpi = psc_lookup("PMPI_Init", NULL);
    pthread_mutex_lock(&lock);
    if (!psc_process.segment && !is_over) {
        mpi_may_follow = sees_mpi;
        start();
    }
    if (!must_wait_for_mpi() && !is_over)
        join_alone();
    pthread_mutex_unlock(&lock);
    return psc_process.segment;
}

void psc_process_leave(uint64_t when)
{
    PSC_KEEP_ERRNO;
    struct psc_segment *segment = psc_process.segment;

    if (!psc_process.has_joined)
        return;
    stop();
    segment->finalized = when;
    membership.leaving = true;
    psc_knock_leave(&membership);
}

static __attribute__((destructor)) void leave_alone(void)
{
    PSC_KEEP_ERRNO;

    if (!psc_process.segment || psc_process.has_mpi || pthread_mutex_trylock(&lock) != 0)
        return;
    join_alone();
    psc_process_leave(psc_now());
    pthread_mutex_unlock(&lock);
}

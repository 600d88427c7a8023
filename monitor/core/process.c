#include "monitor/core/process.h"

#include "monitor/core/knock.h"
#include "monitor/core/ring.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    SPIN_NS = 100
};

struct psc_process psc_process;

static int64_t started_ns;
static struct psc_join membership;
static int64_t prepared_ns;
static uint64_t prepared_ticks;

static __attribute__((constructor)) void note_start(void)
{
    if (!started_ns)
        started_ns = psc_now_ns();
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

bool psc_process_prepare(void)
{
    PSC_KEEP_ERRNO;

    note_start();
    psc_process.use_tsc = kernel_trusts_tsc();
    prepared_ns = psc_now_ns();
    prepared_ticks = psc_now();
    return psc_knock_is_expected();
}

/* Rough is enough: these only sort calls, and the agent converts the times. */
static void calibrate(void)
{
    double ticks_per_ns =
        (double)(psc_now() - prepared_ticks) / (double)(psc_now_ns() - prepared_ns + 1);

    psc_process.short_ticks = (uint64_t)(PSC_SHORT_NS * ticks_per_ns);
    psc_process.long_ticks = (uint64_t)(PSC_LONG_NS * ticks_per_ns);
    psc_process.spin_ticks = (uint64_t)(SPIN_NS * ticks_per_ns);
}

static struct psc_segment *create_segment(int *fd)
{
    struct psc_segment *segment = MAP_FAILED;
    struct rlimit file_size;

    /* Growing a file past this limit would raise SIGXFSZ. */
    if (getrlimit(RLIMIT_FSIZE, &file_size) == 0 && file_size.rlim_cur < sizeof *segment) {
        errno = EFBIG;
        return NULL;
    }
    *fd = memfd_create("psc", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (*fd >= 0 && ftruncate(*fd, sizeof *segment) == 0 &&
        fcntl(*fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0)
        segment = mmap(NULL, sizeof *segment, PROT_READ | PROT_WRITE, MAP_SHARED, *fd, 0);
    if (segment == MAP_FAILED)
        return NULL;
    madvise(segment, sizeof *segment, MADV_DONTDUMP);
    segment->use_tsc = psc_process.use_tsc;
    segment->concurrent = psc_the_lock.needed;
    segment->joined = psc_now();
    segment->age_ns = psc_now_ns() - started_ns;
    return segment;
}

static void stop_in_child(void)
{
    psc_process.segment = NULL;
}

bool psc_process_join(struct psc_join *join)
{
    PSC_KEEP_ERRNO;
    int fd = -1;
    struct psc_segment *segment = *join->problem ? NULL : create_segment(&fd);

    if (!segment && !*join->problem)
        snprintf(join->problem, sizeof join->problem, "it got no shared memory (%m)");
    join->version = PSC_PROTOCOL_VERSION;
    membership = *join;
    bool joined = psc_knock_join(join, segment ? fd : -1) && segment;
    if (fd >= 0)
        close(fd);
    if (!joined) {
        if (segment)
            munmap(segment, sizeof *segment);
        return false;
    }
    calibrate();
    pthread_atfork(NULL, NULL, stop_in_child);
    psc_process.segment = segment;
    return true;
}

void psc_process_leave(uint64_t when)
{
    PSC_KEEP_ERRNO;
    struct psc_segment *segment = psc_process.segment;

    if (!segment)
        return;
    psc_process.segment = NULL;
    segment->finalized = when;
    membership.leaving = true;
    psc_knock_leave(&membership);
}

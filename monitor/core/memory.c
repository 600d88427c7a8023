#include "monitor/core/memory.h"

#include "monitor/core/guest.h"

#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void psc_memory_lock(void)
{
    pthread_mutex_lock(&lock);
}

void psc_memory_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static struct psc_segment *map(void *address, int flags, int fd)
{
    void *segment = mmap(address, sizeof(struct psc_segment), PROT_READ | PROT_WRITE, flags, fd, 0);

    if (segment == MAP_FAILED)
        return NULL;
    madvise(segment, sizeof(struct psc_segment), MADV_DONTDUMP);
    madvise(segment, sizeof(struct psc_segment), MADV_NOHUGEPAGE);
    return segment;
}

struct psc_segment *psc_memory_create(void)
{
    return map(NULL, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
}

/* Only what is in use: a page costs memory once it is touched. */
static void copy(struct psc_segment *to, const struct psc_segment *from)
{
#define COPY(table, count)                                                                         \
    for (size_t i = 0; i < from->count && i < sizeof to->table / sizeof *to->table; i++)           \
    memcpy(&to->table[i], &from->table[i], sizeof *to->table)

    memcpy(to, from, offsetof(struct psc_segment, rosters));
    COPY(watches, watch_count);
    COPY(modules, module_count);
    COPY(constructs, construct_count);
    COPY(shares, share_count);
    COPY(contexts, context_count);
#undef COPY
}

/* Not by mremap, whose last argument UCX drops when it intercepts it. */
static bool move(struct psc_segment *segment, int fd)
{
    struct psc_segment *shared = map(NULL, MAP_SHARED, fd);

    if (!shared)
        return false;
    psc_memory_lock();
    copy(shared, segment);
    munmap(shared, sizeof *shared);
    segment->superseded = true;
    bool moved = map(segment, MAP_SHARED | MAP_FIXED, fd);
    psc_memory_unlock();
    return moved;
}

int psc_memory_share(struct psc_segment *segment)
{
    struct rlimit file_size;

    /* Growing a file past this limit would raise SIGXFSZ. */
    if (getrlimit(RLIMIT_FSIZE, &file_size) == 0 && file_size.rlim_cur < sizeof *segment) {
        errno = EFBIG;
        return -1;
    }
    int fd = memfd_create("psc", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd < 0 || (ftruncate(fd, sizeof *segment) == 0 &&
                   fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0 &&
                   move(segment, fd)))
        return fd;
    PSC_KEEP_ERRNO;
    close(fd);
    return -1;
}

#include "agents/leaf/segment.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

struct psc_segment *psc_segment_map(int fd)
{
    struct stat file;
    int seals = fcntl(fd, F_GET_SEALS);

    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(fd, &file) < 0 ||
        file.st_size != sizeof(struct psc_segment))
        return NULL;
    void *segment =
        mmap(NULL, sizeof(struct psc_segment), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    return segment == MAP_FAILED ? NULL : segment;
}

void psc_segment_unmap(struct psc_segment *segment)
{
    munmap(segment, sizeof *segment);
}

size_t psc_segment_take_records(struct psc_ring *ring, struct psc_record *records, size_t capacity)
{
    uint64_t tail = ring->tail;
    uint64_t waiting = ring->head - tail;
    size_t count = MIN(waiting, capacity);

    for (size_t i = 0; i < count; i++)
        records[i] = ring->records[(tail + i) % PSC_RING_RECORDS];
    /* Writing the line would take it from the rank's cache. */
    if (count > 0)
        ring->tail = tail + count;
    return count;
}

struct psc_counters psc_segment_counters(const struct psc_segment *segment, size_t slot,
                                         const struct psc_tick_scale *scale, int64_t now)
{
    struct psc_slot copy;

    memcpy(&copy, &segment->slots[slot], sizeof copy);
    struct psc_counters counters = {
        .family = copy.family,
        .context = copy.context,
        .first = psc_ticks_to_time(scale, copy.first),
        .last = copy.entered ? now : psc_ticks_to_time(scale, copy.last),
        .count = (double)copy.count,
        .bytes = (double)copy.bytes + (double)copy.arrived_bytes,
        .messages = (double)copy.messages,
        .message_bytes = (double)copy.message_bytes,
        .failed_polls = (double)copy.failed_polls,
        .poll_seconds = psc_ticks_to_seconds(scale, copy.poll_ticks),
        .stratum_seconds = {psc_ticks_to_seconds(scale, copy.stratum_ticks[0]),
                            psc_ticks_to_seconds(scale, copy.stratum_ticks[1])}};

    if (copy.entered)
        counters.unfinished_seconds =
            (double)MAX(0, now - psc_ticks_to_time(scale, copy.entered)) * 1e-9;
    counters.seconds = psc_ticks_to_seconds(scale, copy.ticks) + counters.unfinished_seconds;
    counters.has_sizes = copy.histogram > 0 && copy.histogram <= PSC_MAX_HISTOGRAMS;
    for (int i = 0; counters.has_sizes && i < PSC_SIZE_CLASSES; i++) {
        const struct psc_histogram *histogram = &segment->histograms[copy.histogram - 1];
        counters.size_counts[i] = (double)histogram->count[i];
        counters.size_seconds[i] = psc_ticks_to_seconds(scale, histogram->ticks[i]);
    }
    return counters;
}

bool psc_segment_module(const struct psc_segment *segment, size_t index, struct psc_module *module)
{
    if (index >= PSC_MAX_MODULES || index >= segment->module_count)
        return false;
    *module = segment->modules[index];
    module->path[sizeof module->path - 1] = '\0';
    return true;
}

bool psc_segment_construct(const struct psc_segment *segment, size_t index,
                           struct psc_construct *construct)
{
    if (index >= PSC_MAX_CONSTRUCTS || !segment->constructs[index].ready)
        return false;
    memcpy(construct, &segment->constructs[index], sizeof *construct);
    return psc_is_openmp_cost(construct->cost) &&
           construct->first_thread + construct->threads <= PSC_MAX_TEAM &&
           construct->shares <= PSC_MAX_SHARES + 1U - construct->threads;
}

struct psc_thread_share psc_segment_share(const struct psc_segment *segment,
                                          const struct psc_construct *construct, unsigned thread)
{
    struct psc_thread_share share = {0};

    if (construct->shares)
        share = segment->shares[construct->shares - 1 + thread];
    share.lost += construct->lost;
    share.work += construct->work;
    return share;
}

uint64_t psc_segment_completed_calls(const struct psc_segment *segment)
{
    uint32_t count = segment->watch_count;
    uint64_t calls = 0;

    for (uint32_t i = 0; i < MIN(count, PSC_MAX_WATCHES); i++)
        calls += segment->watches[i].completed_calls;
    return calls;
}

static void add_members(const struct psc_roster *roster, int only, int job_size,
                        struct psc_rankset *ranks)
{
    int size = MIN(roster->size, roster->stride ? job_size : PSC_ROSTER_RANKS);

    /* Each stuck rank of a large job would otherwise add a million ranks one by one. */
    if (only < 0 && roster->stride == 1 && roster->ranks[0] == 0 && size > 0) {
        psc_rankset_add_range(ranks, (struct psc_range){0, size - 1, 1});
        return;
    }
    for (int member = MAX(only, 0); member < size; member++) {
        int64_t rank = roster->stride ? roster->ranks[0] + (int64_t)roster->stride * member
                                      : roster->ranks[member];
        if (rank >= 0 && rank < job_size)
            psc_rankset_add(ranks, (int)rank);
        if (only >= 0)
            break;
    }
}

bool psc_segment_add_awaited(const struct psc_segment *segment, size_t thread, int job_size,
                             struct psc_rankset *ranks)
{
    struct psc_watch watch = segment->watches[MIN(thread, PSC_MAX_WATCHES - 1)];

    for (size_t i = 0; i < MIN(watch.awaited_count, PSC_MAX_AWAITED); i++) {
        for (size_t entry = 0; entry < PSC_MAX_ROSTERS; entry++) {
            struct psc_roster roster = segment->rosters[entry];
            if (roster.comm && roster.comm == watch.awaited[i].comm)
                add_members(&roster, watch.awaited[i].rank, job_size, ranks);
        }
    }
    return watch.awaited_count > 0 && watch.awaited[0].rank < 0;
}

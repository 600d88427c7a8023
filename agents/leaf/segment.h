/* Reads a rank's segment. The program can have overwritten any of it, and may be writing now. */
#ifndef PSC_AGENTS_LEAF_SEGMENT_H
#define PSC_AGENTS_LEAF_SEGMENT_H

#include "agents/leaf/tally.h"
#include "agents/leaf/ticks.h"
#include "common/rankset.h"

/* NULL unless `fd` is a segment that can no longer shrink. */
struct psc_segment *psc_segment_map(int fd);
void psc_segment_unmap(struct psc_segment *segment);

/* Takes up to `capacity` records from a ring, and returns how many. */
size_t psc_segment_take_records(struct psc_ring *ring, struct psc_record *records, size_t capacity);

/* A call still in progress counts until `now`. */
struct psc_counters psc_segment_counters(const struct psc_segment *segment, size_t slot,
                                         const struct psc_tick_scale *scale, int64_t now);

/* False beyond the last module. */
bool psc_segment_module(const struct psc_segment *segment, size_t index, struct psc_module *module);

/* False unless the construct is there, and makes sense. */
bool psc_segment_construct(const struct psc_segment *segment, size_t index,
                           struct psc_construct *construct);

/* All that falls to one of a construct's threads, counted from its first. */
struct psc_thread_share psc_segment_share(const struct psc_segment *segment,
                                          const struct psc_construct *construct, unsigned thread);

static inline unsigned psc_segment_context_now(const struct psc_segment *segment)
{
    return segment->context % PSC_MAX_CONTEXTS;
}

uint64_t psc_segment_completed_calls(const struct psc_segment *segment);

/* Adds the ranks below `job_size` that a thread's call is for. Returns whether it is for any or
 * all members of a communicator. */
bool psc_segment_add_awaited(const struct psc_segment *segment, size_t thread, int job_size,
                             struct psc_rankset *ranks);

#endif

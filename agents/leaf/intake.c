#include "agents/leaf/intake.h"

#include "agents/leaf/segment.h"

static void take_mark(const struct psc_intake *intake, const struct psc_rank *rank,
                      const struct psc_record *record)
{
    int64_t time = psc_ticks_to_time(rank->scale, record->enter);

    if (psc_is_collective(record->partner))
        psc_gatherings_enter(
            intake->gatherings, record->id, (uint32_t)record->members,
            record->flags & PSC_RECORD_EXTRA
                ? NULL
                : &(struct psc_arrival){record->peer, (uint32_t)rank->number, time});
    else
        psc_courier_post(intake->courier, record->peer, record->id, time);
}

static void take_wait(const struct psc_intake *intake, struct psc_rank *rank,
                      const struct psc_record *record, bool is_last)
{
    struct psc_wait wait = {.tally = psc_rank_tally(rank, record->slot),
                            .id = record->id,
                            .enter = psc_ticks_to_time(rank->scale, record->enter),
                            .exit = psc_ticks_to_time(rank->scale, record->exit),
                            .peer = record->peer,
                            .partner = record->partner,
                            .flags = is_last ? record->flags & ~PSC_RECORD_MORE : record->flags};

    if (wait.tally && wait.exit >= wait.enter)
        psc_matcher_add_wait(intake->matcher, &wait);
}

size_t psc_intake_drain(const struct psc_intake *intake, struct psc_rank *rank)
{
    static struct psc_record records[PSC_RING_RECORDS];
    size_t count = psc_segment_take_records(&rank->segment->ring, records, PSC_RING_RECORDS);

    for (size_t i = 0; i < count; i++) {
        if (records[i].partner >= PSC_PARTNERS ||
            (!psc_is_collective(records[i].partner) && records[i].peer >= intake->job_size) ||
            !records[i].id)
            continue;
        if (records[i].flags & PSC_RECORD_WAIT)
            take_wait(intake, rank, &records[i], i + 1 == count);
        else
            take_mark(intake, rank, &records[i]);
    }
    return count;
}

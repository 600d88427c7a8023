#include "agents/leaf/intake.h"

#include "agents/leaf/segment.h"

static bool gathers_all(unsigned partner)
{
    return partner == PSC_PARTNER_ALL || partner == PSC_PARTNER_BARRIER ||
           partner == PSC_PARTNER_FENCE;
}

static void remember(struct psc_rank *rank, const struct psc_record *record, int64_t enter,
                     int64_t exit, int peer)
{
    if (record->slot < PSC_MAX_SLOTS &&
        rank->segment->slots[record->slot].thread == psc_rank_main_thread(rank))
        psc_history_add_event(&rank->history,
                              (struct psc_event){enter, exit, peer, record->slot, 0});
}

/* Members of a smaller communicator are taken to have last met at the same site. */
static void note_collective(const struct psc_intake *intake, struct psc_rank *rank,
                            const struct psc_record *record, int64_t time)
{
    struct psc_history *history = &rank->history;
    struct psc_rank_slot *slot = psc_rank_slot(rank, record->slot);

    history->collective.id = record->id;
    history->collective.stops_all = record->members == intake->job_size;
    history->collective.met = MAX(history->met_all, slot ? slot->gathered : 0);
    if (slot)
        slot->gathered = time;
    if (history->collective.stops_all && gathers_all(record->partner))
        history->met_all = time;
}

static void take_mark(const struct psc_intake *intake, struct psc_rank *rank,
                      const struct psc_record *record)
{
    int64_t time = psc_ticks_to_time(rank->scale, record->enter);

    if (psc_is_collective(record->partner)) {
        remember(rank, record, time, time, -1);
        note_collective(intake, rank, record, time);
        psc_gatherings_enter(
            intake->gatherings, record->id, (uint32_t)record->members,
            record->flags & PSC_RECORD_EXTRA
                ? NULL
                : &(struct psc_arrival){record->peer, (uint32_t)rank->number, time});
        return;
    }
    int64_t met = psc_history_last_met(&rank->history, (int)record->peer);
    remember(rank, record, time, time, (int)record->peer);
    psc_courier_post(intake->courier, record->peer,
                     (struct psc_mark){record->id, time, 0, met ? MAX(0, time - met) : 0});
}

/* Fills in when the rank last met the partner, and notes that it has done so again. */
static void note_meeting(struct psc_wait *wait)
{
    struct psc_history *history = &wait->rank->history;

    wait->met = history->met_all;
    if (wait->partner <= PSC_PARTNER_EPOCH) {
        wait->met = psc_history_met_before(history, (int)wait->peer, wait->exit);
    } else if (wait->id == history->collective.id) {
        wait->met = history->collective.met;
        wait->stops_all = history->collective.stops_all;
        psc_rank_slot(wait->rank, wait->slot)->gathered = wait->exit;
        if (wait->stops_all && gathers_all(wait->partner))
            history->met_all = wait->exit;
    }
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
                            .flags = is_last ? record->flags & ~PSC_RECORD_MORE : record->flags,
                            .slot = record->slot,
                            .rank = rank};

    if (!wait.tally || wait.exit < wait.enter)
        return;
    remember(rank, record, wait.enter, wait.exit,
             wait.partner <= PSC_PARTNER_EPOCH ? (int)wait.peer : -1);
    note_meeting(&wait);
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

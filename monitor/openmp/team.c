#include "monitor/openmp/team.h"

#include "monitor/core/loaded.h"
#include "monitor/openmp/reckoning.h"

#include <stdlib.h>
#include <string.h>

static PSC_COLD void *allocate_lines(size_t size)
{
    PSC_KEEP_ERRNO;
    void *memory = aligned_alloc(alignof(struct psc_member), size);

    return memory ? memset(memory, 0, size) : NULL;
}

static PSC_COLD struct psc_team *create_team(struct psc_thread *thread)
{
    struct psc_team *team = allocate_lines(sizeof *team);

    psc_own_start = psc_object_self()->start;
    psc_own_size = psc_object_self()->end - psc_own_start;
    if (team) {
        team->thread = thread;
        team->leader = thread->index;
    }
    return team;
}

/* The old members are kept: threads of the pool still point to them. */
static PSC_COLD void grow(struct psc_team *team, unsigned threads)
{
    unsigned capacity = threads > 2U * team->capacity ? threads : 2U * team->capacity;

    if (capacity > PSC_MAX_TEAM)
        capacity = PSC_MAX_TEAM;
    struct psc_member *members = allocate_lines(capacity * sizeof *members);
    if (members) {
        team->members = members;
        team->capacity = (uint16_t)capacity;
    }
}

struct psc_team *psc_team_open(psc_code code, unsigned threads, enum psc_source source)
{
    struct psc_thread *thread =
        psc_process_prepare() && psc_process.wishes.openmp && psc_process_is_measured()
            ? psc_thread_self()
            : NULL;

    if (!thread)
        return NULL;
    struct psc_team **link = &thread->teams;
    while (*link && (*link)->is_open)
        link = &(*link)->inner;
    struct psc_team *team = PSC_UNLIKELY(!*link) ? *link = create_team(thread) : *link;
    if (!team)
        return NULL;
    if (PSC_UNLIKELY(threads > team->capacity && team->capacity < PSC_MAX_TEAM))
        grow(team, threads);
    PSC_UPDATE(team->code, code);
    PSC_UPDATE(team->source, source);
    PSC_UPDATE(team->is_outermost, !psc_seat.member);
    team->is_open = true;
    team->size = 0;
    team->outer = psc_seat;
    team->forked = psc_now();
    return team;
}

void psc_team_enter(struct psc_team *team, unsigned number, unsigned size)
{
    struct psc_segment *segment = psc_process.segment;
    struct psc_thread *thread = psc_thread_self();

    if (PSC_UNLIKELY(size < 2 || size > team->capacity || number >= size || !thread || !segment)) {
        if (segment && !number && size > team->capacity) {
            segment->uncounted_calls++;
            segment->serial.other_leaders = 1; /* or the region would pass for serial code */
        }
        psc_seat =
            (struct psc_seat){number ? NULL : psc_seat.member, psc_seat.source, true, team->code};
        return;
    }
    struct psc_member *member = &team->members[number];
    member->thread = thread;
    member->team = team;
    member->number = number;
    member->leader = team->leader;
    psc_seat = (struct psc_seat){member, team->source, false, team->code};
    if (team->is_outermost)
        thread->watch->number = number;
    if (!number) {
        team->size = size;
        if (team->is_outermost)
            psc_reckon_serial(team, segment);
    }
    psc_member_begin_stretch(member, 0, psc_now_in_order());
    if (psc_code_directive(team->code) != PSC_OMP_PARALLEL)
        psc_member_open_now(member, team->code, team->sections);
}

void psc_team_close(struct psc_team *team)
{
    struct psc_segment *segment = psc_process.segment;

    if (team->size && segment) {
        uint64_t now = psc_now();
        psc_reckon_barrier(team, psc_code_as(team->code, PSC_OMP_PARALLEL), now, segment);
        if (team->is_outermost && team->thread->is_first) {
            segment->serial.mpi_ticks_before = team->thread->watch->mpi_ticks;
            segment->serial.since = now;
        }
    }
    psc_seat = team->outer;
    team->is_open = false;
}

PSC_HOT void psc_team_depart(struct psc_member *member, const void *caller)
{
    struct psc_segment *segment = psc_process.segment;
    uint64_t now = psc_now();

    if (!member->number && segment)
        psc_reckon_barrier(member->team, psc_code_of(caller, PSC_OMP_BARRIER), now, segment);
    psc_member_begin_stretch(member, member->stretch->ordinal + 1, now);
}

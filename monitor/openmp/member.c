#include "monitor/openmp/member.h"

enum {
    /* A timed wait that would stand for more is a rare one, as after a preemption: it counts once.
     */
    MOST_MICROSECONDS = 16000,
    GAP_PENALTY = 4,
};

_Thread_local struct psc_seat psc_seat;
uintptr_t psc_own_start, psc_own_size;

void psc_member_open_now(struct psc_member *member, psc_code code, uint64_t sections)
{
    struct psc_stretch *stretch = member->stretch;
    struct psc_piece ended = {member->open.code, stretch->running - member->open.ticks};
    unsigned directive = psc_code_directive(ended.code);

    if (directive == PSC_OMP_SINGLE || directive == PSC_OMP_MASTER) {
        if (ended.ticks >= stretch->alone.ticks)
            stretch->alone = ended;
    } else if (ended.code && ended.ticks >= stretch->shared.ticks) {
        stretch->shared = ended;
        stretch->sections = member->open_sections;
    }
    member->open = (struct psc_piece){code, stretch->running};
    member->open_sections = sections;
}

void psc_member_open(struct psc_member *member, psc_code code, uint64_t sections)
{
    if (!code && !member->open.code)
        return;
    psc_member_switch(member, member->doing);
    psc_member_open_now(member, code, sections);
}

/* Entries are dense if the thread's timed ones, at any site, mostly follow each other closely. */
static void adjust_density(struct psc_construct *construct, uint64_t gap, uint64_t wait,
                           uint64_t weight)
{
    /* Generous in a sample, whose gaps vary. */
    bool is_close = gap < (weight > 1 ? 8 * weight : 2) * psc_process.short_ticks;

    if (wait > psc_process.long_ticks)
        construct->dense = 0;
    else if (wait > psc_process.short_ticks && construct->dense > PSC_DENSE_ENTRIES)
        construct->dense = PSC_DENSE_ENTRIES;
    else if (is_close)
        construct->dense += construct->dense < PSC_FREE_ENTRIES + PSC_DENSE_ENTRIES;
    else
        construct->dense -= construct->dense < GAP_PENALTY ? construct->dense : GAP_PENALTY;
}

void psc_entry_end(struct psc_entry entry)
{
    struct psc_construct *construct = entry.construct;
    struct psc_member *member = psc_seat.member;
    uint64_t now = psc_now();
    uint64_t weight = UINT64_C(1) << psc_entry_rarity(construct);
    uint64_t earliest = entry.began + psc_process.clock_ticks;
    uint64_t wait = now > earliest ? now - earliest : 0;

    if (!member)
        return;
    adjust_density(construct, now - member->entered, wait, weight);
    if (wait * weight < MOST_MICROSECONDS * psc_process.short_ticks)
        wait *= weight;
    construct->lost += wait;
    construct->last = member->entered = now;
    if (!member->stretch->lock || wait > member->stretch->locked)
        member->stretch->lock = construct;
    member->stretch->blocked += wait;
    member->stretch->locked += wait;
}

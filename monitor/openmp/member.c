#include "monitor/openmp/member.h"

/* A timed wait that would stand for more is a rare one, as after a preemption, and counts once. */
enum {
    MOST_MICROSECONDS = 16000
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

void psc_entry_end(struct psc_entry entry)
{
    struct psc_construct *construct = entry.construct;
    uint64_t now = psc_now();
    uint64_t weight = UINT64_C(1) << psc_entry_rarity(construct);
    uint64_t earliest = entry.began + psc_process.clock_ticks;
    uint64_t wait = now > earliest ? now - earliest : 0;
    /* Generous in a sample, whose gaps vary. */
    bool is_dense = now - construct->last < (weight > 1 ? 8 * weight : 2) * psc_process.short_ticks;

    construct->dense = is_dense ? construct->dense + 1 : 0;
    if (wait > psc_process.short_ticks && construct->dense > PSC_DENSE_ENTRIES)
        construct->dense = PSC_DENSE_ENTRIES;
    if (wait * weight < MOST_MICROSECONDS * psc_process.short_ticks)
        wait *= weight;
    construct->lost += wait;
    construct->last = now;
    if (!psc_seat.member)
        return;
    struct psc_stretch *stretch = psc_seat.member->stretch;
    if (!stretch->lock || wait > stretch->locked)
        stretch->lock = construct;
    stretch->blocked += wait;
    stretch->locked += wait;
}

/* One thread of a team, and the events that it has between two barriers. It only keeps notes, on
 * cache lines of its own; the team's leader compares them when a barrier has been worth it. */
#ifndef PSC_MONITOR_OPENMP_MEMBER_H
#define PSC_MONITOR_OPENMP_MEMBER_H

#include "monitor/openmp/constructs.h"

/* A construct, and the time that one thread ran in it. */
struct psc_piece {
    psc_code code;
    uint64_t ticks;
};

/* What a thread did from one barrier to the next, with the tasks that it ran in that one. */
struct psc_stretch {
    alignas(64) uint64_t ordinal;
    uint64_t running; /* outside the runtime */
    uint64_t blocked; /* the part of that in MPI and before locks, which have their own findings */
    struct psc_piece shared, alone; /* the longest loop or sections, and single or master */
    uint64_t sections;              /* of `shared` */

    uint64_t locked;            /* the part of `blocked` before locks */
    struct psc_construct *lock; /* where it has waited most, as far as one wait tells */
    uint64_t tasks, task_ticks;
    struct psc_piece longest_task;
    psc_code frequent_task; /* the majority's, if there is one */
    uint64_t votes;
};

/* What a thread is doing: its own work, or else a task's code; either may be paused. */
#define PSC_OWN_WORK UINT64_C(0)
#define PSC_PAUSED (UINT64_C(1) << 63)

struct psc_member {
    /* By the parity of their ordinals: the leader reads one while the thread writes the other. */
    alignas(128) struct psc_stretch stretches[2];
    struct psc_stretch *stretch;
    struct psc_thread *thread;
    struct psc_team *team;
    unsigned number, leader;
    uint64_t doing, since, mpi_ticks;
    uint64_t began;        /* of the stretch */
    struct psc_piece open; /* the construct that it is in, and `running` when that began */
    uint64_t open_sections;
    uint64_t entered; /* when it last got a lock, of the times that were taken */
    psc_code ordered; /* where it last entered an ordered region */
};

/* Where events come from. GCC's code on LLVM's runtime has both, and counts only one. */
enum psc_source {
    PSC_FROM_NOWHERE,
    PSC_FROM_GOMP,
    PSC_FROM_OMPT,
};

/* Where a thread stands. */
struct psc_seat {
    struct psc_member *member; /* in the innermost team of several threads, or NULL */
    enum psc_source source;    /* of its events */
    bool is_apart;             /* the innermost team is another one, which is not measured */
    psc_code region;           /* the innermost */
};
PSC_SHARED _Thread_local struct psc_seat psc_seat __attribute__((tls_model("initial-exec")));

/* This thread as a member of the team that a barrier, a workshare or a task binds to, or NULL. */
static inline struct psc_member *psc_member_of_team(enum psc_source source)
{
    return psc_seat.source == source && !psc_seat.is_apart ? psc_seat.member : NULL;
}

/* The construct that called the runtime. After a tail call, the region has to stand for it. */
PSC_SHARED uintptr_t psc_own_start, psc_own_size;
static inline psc_code psc_code_of(const void *caller, enum psc_directive directive)
{
    bool is_known = caller && (uintptr_t)caller - psc_own_start >= psc_own_size;

    return psc_code_as(is_known ? (uintptr_t)caller : psc_seat.region, directive);
}

static inline void psc_member_begin_stretch(struct psc_member *member, uint64_t ordinal,
                                            uint64_t now)
{
    struct psc_stretch *stretch = member->stretch = &member->stretches[ordinal & 1];

    /* Clearing all of it each time would take as long as the rest of a barrier's hooks. */
    if (PSC_UNLIKELY(stretch->tasks || stretch->task_ticks || stretch->lock))
        *stretch = (struct psc_stretch){0};
    stretch->ordinal = ordinal;
    stretch->running = stretch->blocked = stretch->sections = 0;
    stretch->shared = stretch->alone = (struct psc_piece){0};
    member->doing = PSC_OWN_WORK;
    member->began = member->since = now;
    member->mpi_ticks = member->thread->watch->mpi_ticks;
    member->open.code = 0;
}

/* Books the time since the last switch, and returns what the thread did in it. */
static inline uint64_t psc_member_switch_at(struct psc_member *member, uint64_t doing, uint64_t now)
{
    struct psc_stretch *stretch = member->stretch;
    uint64_t done = member->doing;
    uint64_t since = member->since + psc_process.clock_ticks;
    uint64_t ticks = done & PSC_PAUSED || now < since ? 0 : now - since;

    stretch->running += ticks;
    stretch->blocked += member->thread->watch->mpi_ticks - member->mpi_ticks;
    if (done != PSC_OWN_WORK) {
        stretch->task_ticks += ticks;
        if (ticks > stretch->longest_task.ticks)
            stretch->longest_task = (struct psc_piece){done, ticks};
    }
    member->doing = doing;
    member->since = now;
    member->mpi_ticks = member->thread->watch->mpi_ticks;
    return done;
}

static inline uint64_t psc_member_switch(struct psc_member *member, uint64_t doing)
{
    return psc_member_switch_at(member, doing, psc_now());
}

/* The thread enters the runtime, where it may wait or run tasks; and it comes back. */
static inline void psc_member_pause(struct psc_member *member)
{
    psc_member_switch(member, member->doing | PSC_PAUSED);
}

static inline void psc_member_resume(struct psc_member *member)
{
    psc_member_switch(member, member->doing & ~PSC_PAUSED);
}

/* For a runtime that does not tell when it begins to make a task: a brief piece of the thread's own
 * work between two events of tasks is little else. */
static inline uint64_t psc_member_switch_tasks(struct psc_member *member, uint64_t doing)
{
    uint64_t now = psc_now_in_order();

    if (member->doing == PSC_OWN_WORK && now - member->since < psc_process.short_ticks)
        member->since = now;
    return psc_member_switch_at(member, doing, now);
}

static inline void psc_member_count_task(struct psc_member *member, psc_code task)
{
    struct psc_stretch *stretch = member->stretch;

    stretch->tasks++;
    if (!stretch->votes)
        stretch->frequent_task = task;
    stretch->votes += stretch->frequent_task == task ? 1 : (uint64_t)-1;
}

/* A loop, sections, single or master begins, and ends the one before; a code of 0 only ends it. */
void psc_member_open(struct psc_member *member, psc_code code, uint64_t sections);
/* The same without reading the clock, right after a switch. */
void psc_member_open_now(struct psc_member *member, psc_code code, uint64_t sections);

static inline void psc_member_arrive(struct psc_member *member)
{
    psc_member_pause(member);
    if (member->open.code)
        psc_member_open_now(member, 0, 0);
}

/* A thread on its way into a critical section, a lock or an ordered region. */
struct psc_entry {
    struct psc_construct *construct; /* NULL if this entry is not timed */
    uint64_t began;
};

enum {
    PSC_DENSE_ENTRIES = 256,
    PSC_FREE_ENTRIES = 2 * PSC_DENSE_ENTRIES,
};

/* One entry in two to this power is timed. */
static inline unsigned psc_entry_rarity(const struct psc_construct *construct)
{
    return construct->dense < PSC_DENSE_ENTRIES ? 0 : construct->dense < PSC_FREE_ENTRIES ? 4 : 7;
}

/* Reading the clock twice costs more than a free lock. So where entries come thick and fast, one in
 * 16 is timed and stands for the others, and one in 128 while none of those has to wait. */
static inline struct psc_entry psc_entry_begin(psc_code code, enum psc_metric cost)
{
    const struct psc_member *member = psc_seat.member;
    struct psc_construct *construct =
        member && psc_process.segment
            ? psc_construct_of(
                  member->thread,
                  (struct psc_construct_key){code, cost, member->leader, member->number, 1, false})
            : NULL;

    if (!construct)
        return (struct psc_entry){0};
    construct->count++;
    if (construct->dense >= PSC_DENSE_ENTRIES &&
        psc_spread(construct->count, psc_entry_rarity(construct)))
        return (struct psc_entry){0};
    return (struct psc_entry){construct, psc_now()};
}

/* Only for an entry that is timed. */
void psc_entry_end(struct psc_entry entry);

#endif

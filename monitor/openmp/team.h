/* Parallel regions and their barriers. */
#ifndef PSC_MONITOR_OPENMP_TEAM_H
#define PSC_MONITOR_OPENMP_TEAM_H

#include "monitor/openmp/member.h"

/* How to run a region of GCC's. */
struct psc_body {
    void *first_word; /* of the data, where the runtime looks for task reductions */
    void (*function)(void *);
    void *data;
    int (*thread_number)(void);
    int (*team_size)(void);
};

/* The regions that one thread leads at one depth. It is never freed, since a runtime may tell a
 * thread much later that a region has ended. */
struct psc_team {
    /* The members read this, so it is written only where it differs from the last region's. */
    alignas(64) struct psc_body body;
    psc_code code;
    struct psc_member *members;
    uint16_t capacity, leader;
    bool is_outermost;
    uint8_t source;
    uint64_t sections; /* of a combined construct */

    alignas(64) struct psc_thread *thread;
    struct psc_team *inner;
    bool is_open;
    unsigned size;             /* 0 if it is not measured */
    uint64_t forked, starting; /* when the leader called the runtime, and for how long */
    struct psc_seat outer;
};

#define PSC_UPDATE(field, value)                                                                   \
    do {                                                                                           \
        if ((field) != (value))                                                                    \
            (field) = (value);                                                                     \
    } while (0)

/* This thread is about to start a region of at most so many threads. NULL if it is not measured. */
struct psc_team *psc_team_open(psc_code code, unsigned threads, enum psc_source source);

/* This thread begins its part, as does the leader, whose number is 0. */
void psc_team_enter(struct psc_team *team, unsigned number, unsigned size);

/* All threads have left the region. */
void psc_team_close(struct psc_team *team);

/* The member has arrived at a barrier, and now leaves it. */
void psc_team_depart(struct psc_member *member, const void *caller);

#endif

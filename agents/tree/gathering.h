/* Collective calls, as far as one agent knows who entered them when. Each agent passes the members
 * that it has heard of upward, until one knows them all and sends the outcome back down. */
#ifndef PSC_AGENTS_TREE_GATHERING_H
#define PSC_AGENTS_TREE_GATHERING_H

#include "agents/tree/skew.h"
#include "proto/messages.pb-c.h"

#include <glib.h>
#include <stdbool.h>

struct psc_arrival {
    uint32_t position; /* as in struct psc_record */
    uint32_t rank;
    int64_t time;
};

struct psc_gathering {
    uint64_t id;
    uint32_t members, count;
    bool decided; /* no later arrival can change the outcome */
    int64_t error;
    /* Those that are later than all at lower positions, by position. */
    struct psc_arrival *arrivals;
    uint32_t arrival_count;

    uint32_t unsent_count;
    uint64_t askers; /* a bit for each child that awaits the outcome */
    bool unsent, queued;
    int64_t heard;
    struct psc_arrival only_arrival;
};

/* Holds a bounded number, and forgets the oldest. A leaf keeps times on its own clock, and gives
 * its shift to the root's; the other agents keep them on the root's, and give none. */
struct psc_gatherings;

struct psc_gatherings *psc_gatherings_create(void);
/* Accepts NULL. */
void psc_gatherings_destroy(struct psc_gatherings *table);

/* One of our ranks entered. `arrival` is NULL if nobody waits for it. */
void psc_gatherings_enter(struct psc_gatherings *table, uint64_t id, uint32_t members,
                          const struct psc_arrival *arrival);

/* What is known of it. Asks for the outcome if it is new. Valid until the table changes. */
const struct psc_gathering *psc_gatherings_ask(struct psc_gatherings *table, uint64_t id);

/* The latest arrival at or below the position, or NULL. */
const struct psc_arrival *psc_gathering_latest(const struct psc_gathering *gathering,
                                               uint32_t position);

void psc_gatherings_from_child(struct psc_gatherings *table, const Psc__Gatherings *message,
                               uint64_t child_bit);
void psc_gatherings_from_parent(struct psc_gatherings *table, const Psc__Gatherings *message,
                                struct psc_time_shift shift);

/* Has those answered as they stand that nobody has spoken of since `time`. For the root. */
void psc_gatherings_give_up(struct psc_gatherings *table, int64_t time);

struct psc_answer {
    uint64_t askers;
    Psc__Gathering *outcome;
};

/* Takes what has to be said: messages for the parent are added to `up`, and struct psc_answer to
 * `down`. Either may be NULL. The messages live in the arena. */
void psc_gatherings_collect(struct psc_gatherings *table, struct psc_time_shift shift,
                            GPtrArray *arena, GPtrArray *up, GArray *down);

#endif

/* One rank, as its leaf sees it through the segment. */
#ifndef PSC_AGENTS_LEAF_RANK_H
#define PSC_AGENTS_LEAF_RANK_H

#include "agents/leaf/history.h"
#include "agents/leaf/profile.h"
#include "agents/leaf/scope.h"
#include "agents/leaf/tally.h"
#include "agents/leaf/threads.h"
#include "agents/leaf/ticks.h"
#include "proto/join.h"

/* A slot whose place is known. */
struct psc_rank_slot {
    struct psc_tally *tally;     /* NULL until a wait is logged for it */
    struct psc_profile *profile; /* NULL until the monitor has filled it in */
    uint64_t caller;
    unsigned thread;
    int64_t gathered; /* when it last had a collective call */
    double failed_polls;
    int64_t first_poll, last_poll; /* when that count was seen to grow since a call completed */
};

struct psc_rank {
    int number;
    pid_t pid;
    int image; /* a descriptor of its memory map, or -1 */
    bool has_mpi;
    unsigned local_size; /* of its job, on this host */
    struct psc_segment *segment;
    struct psc_tick_scale *scale;
    struct psc_places *places;
    struct psc_traces *traces;
    struct psc_space *space;
    struct psc_threads threads;
    struct psc_history history;
    struct psc_scope scope;
    struct psc_loop loop;
    int64_t started, joined, now; /* `now` stops when the rank ends */
    int64_t observed, resumed;
    double setup;  /* seconds of its scope in which it started or ended MPI */
    double in_mpi; /* seconds for which its main thread had been in a call, when observed */
    GPtrArray *context_names; /* interned */
    bool ended, finalized;
    uint64_t completed_calls;
    int64_t last_completion;
    GArray *slots;         /* struct psc_rank_slot */
    GPtrArray *constructs; /* their profiles, or NULL */
    GPtrArray *profiles;   /* those of one function next to each other */
    guint sorted;          /* how many of them were there when that was seen to */
    GHashTable *by_place;  /* the profiles again */
};

/* Owns the segment, and borrows the rest. */
struct psc_rank *psc_rank_create(const struct psc_join *join, struct psc_segment *segment,
                                 struct psc_tick_scale *scale, struct psc_places *places,
                                 struct psc_traces *traces);
/* Accepts NULL. */
void psc_rank_destroy(struct psc_rank *rank);

/* Notes whether it has made progress, and whether it has ended. With `give_up`, it has. */
void psc_rank_check(struct psc_rank *rank, int64_t now, bool give_up);

/* Seconds since the process started, up to its end. */
double psc_rank_life(const struct psc_rank *rank);

/* The index of the thread that initialised MPI or, without MPI, of the process's first. */
guint psc_rank_main_thread(const struct psc_rank *rank);

/* The profile of a place that is one of psc_places, which is new if need be. */
struct psc_profile *psc_rank_profile(struct psc_rank *rank, const struct psc_place *place,
                                     enum psc_metric cost);

/* Each NULL if the segment has no such slot. */
struct psc_rank_slot *psc_rank_slot(struct psc_rank *rank, size_t index);
struct psc_profile *psc_rank_slot_profile(struct psc_rank *rank, size_t slot);
struct psc_tally *psc_rank_tally(struct psc_rank *rank, size_t slot);

struct psc_counters psc_rank_counters(const struct psc_rank *rank, size_t slot);

/* Gives a profile to each slot and construct that is new. */
void psc_rank_locate(struct psc_rank *rank);

/* Brings the profiles up to date. The result is valid until the next call. */
struct psc_observation psc_rank_observe(struct psc_rank *rank);

/* Passes the requests that the search has set on to the monitor. */
void psc_rank_request(struct psc_rank *rank);

/* Empties the stack buffers that the monitor has filled. */
void psc_rank_take_stacks(struct psc_rank *rank);

#endif

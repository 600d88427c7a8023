/* What is known about the waits of one kind at one site: how much longer the late ranks took, and
 * on what. The waiting and the late ranks' leaves each add their side, and the root subtracts. */
#ifndef PSC_AGENTS_TREE_DELAY_H
#define PSC_AGENTS_TREE_DELAY_H

#include "agents/tree/summary.h"

enum {
    PSC_FRONT_OCTAVES = 3,
    PSC_MAX_DELAYS = 4096,
    PSC_MAX_EXCESSES = 1024,
    PSC_MAX_ALL_EXCESSES = 16384,
    PSC_MAX_PASSES = 256,
};

/* The ranks that have the most of something: at least an eighth, and all from a quarter on. */
struct psc_front {
    int top;                                      /* the largest amount's power of two */
    struct psc_rankset *ranks[PSC_FRONT_OCTAVES]; /* by how far below it they are */
};

void psc_front_add(struct psc_front *front, int octave, const struct psc_rankset *ranks);
void psc_front_add_rank(struct psc_front *front, int rank, double ns);
void psc_front_collect(const struct psc_front *front, struct psc_rankset *ranks);

/* The time that both sides spent on one thing, since they last met. */
struct psc_excess {
    enum psc_activity activity;
    bool is_between;      /* the frames are no stack, but the MPI calls after and before */
    struct psc_path path; /* with the time of the late side */
    double waiting_ns;
    double variance;                     /* of the difference, from sampling */
    struct psc_rankset *ranks, *threads; /* of the late side */
};

/* Whether it is sampled code of the program's own. */
static inline bool psc_excess_is_stack(const struct psc_excess *excess)
{
    return excess->activity == PSC_ACTIVITY_COMPUTING && !excess->is_between && excess->path.depth;
}

enum psc_delay_sum {
    PSC_DELAY_WAITED,
    PSC_DELAY_SENT,     /* the part of that which late ranks were charged with */
    PSC_DELAY_RECEIVED, /* the same, as their leaves have counted it */
    PSC_DELAY_EXCESS,   /* that they worked meanwhile: once, however many were waiting */
    PSC_DELAY_STOPPING, /* the part of that for which the whole job waited */
    PSC_DELAY_SUMS,
};

/* The late ranks were themselves waiting, at another site. */
struct psc_pass {
    uint64_t site;
    double ns;
};

struct psc_delay {
    uint64_t site;        /* from psc_delay_site */
    enum psc_metric cost; /* this and the place are 0 until the waiting side has told */
    struct psc_place place;
    double sums[PSC_DELAY_SUMS];
    double reach_ns; /* the most that any one rank has waited here and been late for it */
    struct psc_front waiting, late;
    struct psc_rankset *partners; /* that any call here was for */
    GHashTable *excesses;         /* a set of struct psc_excess */
    GArray *passes;               /* struct psc_pass */
};

/* The same in every process. */
uint64_t psc_delay_site(const struct psc_place *place, enum psc_metric cost);

GHashTable *psc_delays_create(void);

/* The entry to add to, which is new if need be; NULL past the limit. */
struct psc_delay *psc_summary_delay(struct psc_summary *summary, uint64_t site);

/* An empty set of excesses. */
GHashTable *psc_excesses_create(void);
/* Adds to the entry for the same thing. The sets may be NULL. False past the limit. */
bool psc_excesses_add(GHashTable *excesses, const struct psc_excess *part, guint limit);

void psc_delay_add_pass(struct psc_delay *delay, struct psc_pass pass);

/* The charges that did not only pass on along a chain of ranks at this same site. */
double psc_delay_settled_ns(const struct psc_delay *delay);

/* One of the ranks that waited least. They bound what can be gained without changing them. */
struct psc_busy_rank {
    int rank;
    double busy_ns;
    bool is_sampled;
    uint8_t sites[256]; /* a bit for the hash of each of its call sites, and of its hot functions */
};

void psc_busy_rank_add_site(struct psc_busy_rank *rank, const struct psc_place *place);
bool psc_busy_rank_may_call(const struct psc_busy_rank *rank, const struct psc_place *place);

/* Keeps the busiest few. */
void psc_summary_add_busy_rank(struct psc_summary *summary, const struct psc_busy_rank *rank);

#endif

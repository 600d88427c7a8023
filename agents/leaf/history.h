/* The recent past of a rank, in a bounded amount of memory: its samples, and those MPI calls that
 * have left a record. Times are nanoseconds on this host's clock. */
#ifndef PSC_AGENTS_LEAF_HISTORY_H
#define PSC_AGENTS_LEAF_HISTORY_H

#include "agents/leaf/traces.h"

struct psc_moment {
    int64_t time;
    struct psc_trace *trace;
    float seconds;   /* that the sample stands for */
    uint16_t thread; /* OpenMP's number */
    bool leads;      /* the rank's next MPI call was waiting for this thread */
    bool is_late;    /* and so was its team */
};

struct psc_event {
    int64_t enter, exit; /* equal unless the call was long */
    int32_t peer;        /* the one rank that it was for, or -1 */
    uint16_t slot;
    int64_t charged; /* the last part of the stretch before it, for which others have waited */
};

struct psc_history {
    GArray *moments, *events; /* in the order of time */
    int64_t events_since;     /* older ones have been forgotten */
    int64_t sampled_since;    /* INT64_MAX if there are no samples */
    double period;            /* seconds between two samples, at present */
    int64_t met_all;          /* when it last left a call that gathers the whole job */
    struct {
        uint64_t id;
        int64_t met; /* before it */
        bool stops_all;
    } collective;    /* the last one */
    GHashTable *met; /* by rank: when it last left a long call for that one */
};

void psc_history_init(struct psc_history *history);
void psc_history_clear(struct psc_history *history);

/* When the history is full, its older half keeps one sample of two. */
void psc_history_add_moment(struct psc_history *history, struct psc_moment moment);

/* A call can be added several times in a row. What overlaps an earlier call is left out. */
void psc_history_add_event(struct psc_history *history, struct psc_event event);

/* When the rank was last known to be in step with another; 0 if never. */
int64_t psc_history_last_met(const struct psc_history *history, int rank);
/* The same, before a call for that rank which has ended at this time and is noted as a meeting. */
int64_t psc_history_met_before(struct psc_history *history, int rank, int64_t exit);

/* The index of the first moment at or after the time, and of the first event that ends after it. */
guint psc_history_moment_at(const struct psc_history *history, int64_t time);
guint psc_history_event_at(const struct psc_history *history, int64_t time);

#endif

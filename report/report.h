/* The report: everything that a run found, and that any output format shows.
 * All strings come from psc_intern or are literals. A double that was not measured is NAN; such
 * an integer is -1. The report owns its arrays and rank sets, and none of them is NULL. */
#ifndef PSC_REPORT_REPORT_H
#define PSC_REPORT_REPORT_H

#include "common/place.h"
#include "common/rankset.h"

/* Ranks that others waited for. */
struct psc_cause {
    double share; /* of the finding's seconds, 0 to 1 */
    struct psc_rankset *ranks;
};

/* One number of a finding's evidence. The name is in snake_case and ends in its unit. */
struct psc_figure {
    const char *name;
    double value;
};

/* Those ranks of a finding whose severities are alike. */
struct psc_cluster {
    struct psc_rankset *ranks;
    double min_severity, severity, max_severity;
    double seconds;
};

/* One of the heaviest sites of a finding that is spread over several. */
struct psc_part {
    struct psc_place place;
    double share; /* of the finding's seconds */
};

struct psc_finding {
    const char *key;  /* "LateSender"; NULL for a Periscope property that has no key here */
    const char *id;   /* Periscope's, such as "7-179" */
    const char *name; /* Periscope's wording where it has one */
    const char *advice;
    int job;         /* which MPI job of the launch line, from 0 */
    bool inferred;   /* basis: inferred, not measured */
    bool refined;    /* other findings explain it, so the summary leaves it out */
    double severity; /* percent, mean over the ranks */
    double confidence;
    double seconds; /* mean over the ranks */
    double gain_seconds;
    enum psc_extent extent;
    struct psc_place place;
    struct psc_rankset *ranks;
    GArray *clusters;   /* struct psc_cluster, most severe first */
    GArray *causes;     /* struct psc_cause, largest share first */
    GArray *evidence;   /* struct psc_figure */
    GArray *parts;      /* struct psc_part, heaviest first */
    GArray *stack;      /* struct psc_place: the callers of the place's function, innermost first */
    double stack_share; /* of the sampled time that came through this stack */
};

/* Messages of at least min_bytes, and fewer than the next class's. */
struct psc_size_class {
    int64_t min_bytes;
    int64_t count;
    double seconds;
};

struct psc_thread_total {
    int thread; /* in the order of their first MPI call; 0 initialised MPI */
    int64_t count, bytes;
    double seconds;
};

/* One call site, summed over the ranks of a job. */
struct psc_call_total {
    struct psc_place place;
    int job;
    int64_t count, bytes;
    double seconds;
    double unclassified_seconds; /* time in which a wait could be neither shown nor ruled out */
    int64_t stack_samples;       /* -1 unless the monitor took some */
    GArray *sizes;               /* struct psc_size_class; empty unless the monitor kept them */
    GArray *threads;             /* struct psc_thread_total; empty if only thread 0 called */
};

/* One step of the search, merged over the leaf agents. */
struct psc_experiment {
    int job;
    int number;                                /* from 1 */
    GPtrArray *candidates, *requests, *proven; /* of strings */
};

struct psc_run {
    const char *date, *time; /* of the start, local: "2027-01-31", "19:54:27" */
    const char *directory, *command, *strategy;
    double threshold; /* percent */
    bool complete;
    int exit_status;
    int ranks, threads, hosts; /* of the largest job; ranks is 0 if no MPI rank was seen */
    int jobs;
    int leaf_agents, high_level_agents, tree_levels; /* levels count the frontend and the leaves */
    double wall_seconds;
    double mpi_percent; /* of the ranks' time, without MPI_Init and MPI_Finalize */
    struct psc_rankset *lost_ranks;
    GPtrArray *notes; /* of strings: sentences on what was not seen, and what to do about it */
};

struct psc_report {
    const char *path; /* of its file, for the summary to name; NULL if unknown; not saved */
    struct psc_run run;
    GPtrArray *findings;  /* struct psc_finding, most valuable first */
    GPtrArray *mpi_calls; /* struct psc_call_total, most time first */
    GPtrArray *search;    /* struct psc_experiment */
};
typedef struct psc_report psc_report;

/* A report in which nothing is measured yet: run.ranks is 0 and run.complete is false. */
struct psc_report *psc_report_create(void);
/* Accepts NULL. */
void psc_report_destroy(struct psc_report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(psc_report, psc_report_destroy)

/* Each appends an entry in which nothing is measured yet, and returns it to be filled. */
struct psc_finding *psc_report_add_finding(struct psc_report *report);
struct psc_call_total *psc_report_add_call(struct psc_report *report);
struct psc_experiment *psc_report_add_experiment(struct psc_report *report);

/* Its seconds are then how long the ranks have been stuck, and its causes whom they wait for. */
bool psc_finding_is_hang(const struct psc_finding *finding);

/* False if no rank delivered data, so that having no findings says nothing about the program. */
bool psc_report_is_measured(const struct psc_report *report);

/* Adds a note unless the report has it already. */
void psc_report_note(struct psc_report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Puts findings and calls in their documented order, whatever order they were added in.
 * A hang comes first, and a refinement before the finding that it refines. */
void psc_report_sort(struct psc_report *report);

#endif

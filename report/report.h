/* The report: everything that a run found, and that any output format shows.
 * All strings come from psc_intern or are literals. A double that was not measured is NAN; such
 * an integer is -1. The report owns its arrays and rank sets, and none of them is NULL. */
#ifndef PSC_REPORT_REPORT_H
#define PSC_REPORT_REPORT_H

#include "common/place.h"
#include "common/rankset.h"

/* Ranks that others waited for and, as far as it is known, what they did meanwhile. */
struct psc_cause {
    double share; /* of the finding's seconds, 0 to 1 */
    struct psc_rankset *ranks;
    struct psc_rankset *threads; /* empty unless it is the work of certain OpenMP threads */
    enum psc_activity activity;
    struct psc_place place; /* of time off the processor: the call that follows it, if known */
    struct psc_place after; /* of time off the processor: the call before it, if known */
    double seconds;         /* by which it takes longer there than on those that wait */
    GArray *stack;          /* struct psc_place: the callers of the place's function */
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
    double share;    /* of the finding's seconds */
    const char *key; /* of the waits there, if it is a part of a LoadImbalance */
};

struct psc_finding {
    const char *key;  /* "LateSender"; NULL for a Periscope property that has no key here */
    const char *id;   /* Periscope's, such as "7-179" */
    const char *name; /* Periscope's wording where it has one */
    const char *advice;
    int job;         /* which MPI job of the launch line, from 0 */
    bool inferred;   /* basis: inferred, not measured */
    bool refined;    /* other findings explain or gather it, so the summary leaves it out */
    double severity; /* percent, mean over the ranks */
    double confidence;
    double seconds;               /* mean over the ranks */
    double gain_seconds;          /* the wall time saved if the excess work went away */
    double balanced_gain_seconds; /* of an imbalance: saved if that work were spread evenly */
    const char *phase;            /* the one that holds nearly all of it, unless that is the loop */
    double from_seconds, until_seconds; /* into the run; only if it exists in just a part of it */
    double growth; /* its severity late in the run over that early on; only if it grows */
    enum psc_extent extent;
    struct psc_place place;
    struct psc_rankset *ranks;
    struct psc_rankset *threads; /* OpenMP thread numbers; empty for other findings */
    GArray *clusters;            /* struct psc_cluster, most severe first */
    GArray *causes;              /* struct psc_cause, largest share first */
    GArray *evidence;            /* struct psc_figure */
    GArray *parts;               /* struct psc_part, heaviest first */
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

/* POP's efficiencies, 0 to 1. Useful time is spent outside MPI, and outside OpenMP's waiting. */
struct psc_efficiency {
    double parallel;      /* mean useful time of all threads / wall time */
    double load_balance;  /* mean useful time / the longest */
    double communication; /* longest useful time / wall time */
    /* Only for a hybrid run, in the multiplicative model: each of the above is the product of the
     * factor of MPI, which looks at the ranks' time outside MPI, and that of OpenMP. */
    double mpi_parallel, mpi_load_balance, mpi_communication;
    double omp_parallel, omp_load_balance, omp_communication;
};

/* A part of a job's run: "start-up", "main loop" and "shutdown", or one that the program marks. */
struct psc_phase {
    const char *name;
    const char *kind; /* "detected", or as the program marked it: "phase" or "region" */
    int job;
    int64_t iterations;
    double seconds; /* mean over the ranks */
    struct psc_efficiency efficiency;
};

struct psc_run {
    const char *date, *time; /* of the start, local: "2027-01-31", "19:54:27" */
    const char *directory, *command, *strategy;
    double threshold; /* percent */
    bool complete;
    int exit_status;
    int ranks, threads, hosts; /* of the largest job; ranks is 0 if no MPI rank was seen */
    int jobs;
    int64_t iterations; /* of the main loop */
    const char *phase;  /* the one that findings are confined to; NULL for the whole run */
    int leaf_agents, high_level_agents, tree_levels; /* levels count the frontend and the leaves */
    double wall_seconds;
    double mpi_percent; /* of the ranks' time, without MPI_Init and MPI_Finalize; NAN without MPI */
    struct psc_rankset *lost_ranks;
    GPtrArray *notes; /* of strings: sentences on what was not seen, and what to do about it */
};

struct psc_report {
    const char *path; /* of its file, for the summary to name; NULL if unknown; not saved */
    struct psc_run run;
    struct psc_efficiency efficiency; /* of the largest job */
    GPtrArray *phases;                /* struct psc_phase, in the order of the run */
    GPtrArray *findings;              /* struct psc_finding, most valuable first */
    GPtrArray *mpi_calls;             /* struct psc_call_total, most time first */
    GPtrArray *search;                /* struct psc_experiment */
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
struct psc_phase *psc_report_add_phase(struct psc_report *report);
/* The same, but valid only until the next cause is added. */
struct psc_cause *psc_finding_add_cause(struct psc_finding *finding);

/* Its seconds are then how long the ranks have been stuck, and its causes whom they wait for. */
bool psc_finding_is_hang(const struct psc_finding *finding);

/* Oversubscribed or SharedCore: it is about how the run was started, and has no place. */
bool psc_finding_is_launch_check(const struct psc_finding *finding);
/* LoadImbalance: its place is the causing code, its ranks wait, and its parts are where they do. */
bool psc_finding_is_imbalance(const struct psc_finding *finding);
/* OmpSerialCode: if its place has a call, that is the region which follows the code. */
bool psc_finding_is_serial_code(const struct psc_finding *finding);
bool psc_finding_is_mpi_time(const struct psc_finding *finding);
bool psc_finding_is_openmp(const struct psc_finding *finding);

/* Such a program is measured as a job of one rank, which the text does not name. */
bool psc_run_is_without_mpi(const struct psc_run *run);

/* False if no rank delivered data, so that having no findings says nothing about the program. */
bool psc_report_is_measured(const struct psc_report *report);

/* Adds a note unless the report has it already. */
void psc_report_note(struct psc_report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Largest share first. */
void psc_finding_sort_causes(struct psc_finding *finding);

/* Puts findings and calls in their documented order, whatever order they were added in.
 * A hang comes first, then launch checks, then the rest by gain, and a refinement before the
 * finding that it refines. */
void psc_report_sort(struct psc_report *report);

#endif

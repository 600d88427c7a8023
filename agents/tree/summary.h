/* All that some ranks of one job have shown. Within the limits below, summaries add up exactly, in
 * any order. */
#ifndef PSC_AGENTS_TREE_SUMMARY_H
#define PSC_AGENTS_TREE_SUMMARY_H

#include "common/place.h"
#include "common/rankset.h"
#include "properties/property.h"
#include "proto/segment.h"

enum {
    PSC_SEVERITY_BUCKETS = 24,
    PSC_CAUSE_BUCKETS = 4,
    PSC_PATH_FRAMES = 8,
    PSC_COURSE_BINS = 32,
    PSC_MAX_THREAD_ROWS = 256,  /* the last row stands for all further threads */
    PSC_MAX_RANKS_APART = 1024, /* higher ones are merged even under --dontcluster */
    PSC_MAX_PATHS = 256,
    PSC_MAX_FINDINGS = 1 << 15,
    PSC_MAX_CALL_SITES = 1 << 17,
};

#define PSC_MILLION 1e6
#define PSC_BILLION 1e9

/* Ranks whose severities, in millionths of the phase, fall into one bucket. */
struct psc_merged_cluster {
    struct psc_rankset *ranks; /* NULL if there are none */
    double ns, severity_sum, severity_min, severity_max;
};

/* Late ranks that each caused a like share of some rank's wait. */
struct psc_merged_cause {
    struct psc_rankset *ranks; /* NULL if there are none */
    double ns;
};

/* A call stack, or a single site, with the time that it accounts for. */
struct psc_path {
    struct psc_place frames[PSC_PATH_FRAMES];
    size_t depth;
    double ns;
};

struct psc_finding_key {
    const struct psc_property *property;
    enum psc_extent extent;
    struct psc_place place;
    bool refined;
    int only_rank; /* -1 when ranks are merged */
};

struct psc_merged_finding {
    struct psc_finding_key key;
    double confidence_sum;       /* in millionths */
    struct psc_metrics evidence; /* in psc_evidence_units */
    struct psc_merged_cluster clusters[PSC_SEVERITY_BUCKETS];
    struct psc_merged_cause causes[PSC_CAUSE_BUCKETS];
    GArray *parts, *stacks; /* struct psc_path */
    struct psc_rankset *threads, *late_threads;
    double course[PSC_COURSE_BINS]; /* nanoseconds in equal parts of each rank's life */
    const char *phase;              /* that holds nearly all of it on every rank, or NULL */
    bool has_phase;                 /* some rank has had its say on that */
};

enum psc_phase_kind {
    PSC_PHASE_RUN,
    PSC_PHASE_DETECTED,
    PSC_PHASE_MARKED,
    PSC_PHASE_USER_REGION,
    PSC_PHASE_CHOSEN, /* the one that findings are confined to */
    PSC_PHASE_KINDS,
};

#define PSC_MAIN_LOOP "main loop"

/* Over the ranks that have the phase. Starting and ending MPI is left out of its time. */
enum psc_phase_sum {
    PSC_PHASE_RANKS,
    PSC_PHASE_THREADS,
    PSC_PHASE_BEGIN_NS, /* into the rank's life */
    PSC_PHASE_NS,
    PSC_PHASE_OUTSIDE_MPI_NS,
    PSC_PHASE_USEFUL_NS, /* of all threads */
    PSC_PHASE_SUMS,
};

enum psc_phase_maximum {
    PSC_PHASE_ITERATIONS,
    PSC_PHASE_LONGEST_NS,
    PSC_PHASE_MOST_OUTSIDE_MPI_NS,
    PSC_PHASE_MOST_USEFUL_NS, /* of one thread */
    PSC_PHASE_MAXIMA,
};

struct psc_merged_phase {
    const char *name;
    enum psc_phase_kind kind;
    double sums[PSC_PHASE_SUMS], maxima[PSC_PHASE_MAXIMA];
};

enum psc_thread_column {
    PSC_THREAD_COUNT,
    PSC_THREAD_BYTES,
    PSC_THREAD_NS,
    PSC_THREAD_COLUMNS,
};

struct psc_merged_call {
    struct psc_place place;
    double unclassified_ns, stack_samples;
    GArray *threads; /* double: PSC_THREAD_COLUMNS for each thread */
    GArray *sizes;   /* double: count and ns for each size class, or none */
};

enum psc_total {
    PSC_TOTAL_PHASE_NS,
    PSC_TOTAL_LIFE_NS,
    PSC_TOTAL_MPI_NS,
    PSC_TOTAL_DROPPED_RECORDS,
    PSC_TOTAL_UNCOUNTED_CALLS,
    PSC_TOTAL_LEFT_OUT,          /* findings and call sites beyond the limits */
    PSC_TOTAL_DISPLACED_NS,      /* of ranks that queued for processors which others were using */
    PSC_TOTAL_RANKS_ON_SIBLINGS, /* whose threads are bound to the hardware threads of too few cores
                                  */
    PSC_TOTAL_WITHOUT_MPI,
    PSC_TOTAL_SUPERSEDED, /* processes without MPI that have since become a rank of another job */
    PSC_TOTAL_UNSEEN,     /* processes without MPI whose OpenMP runtime has told us nothing */
    PSC_TOTAL_CAUSES_LEFT_OUT, /* delays and excesses beyond the limits */
    PSC_TOTALS,
};

enum psc_ranks_kind {
    PSC_RANKS_SEEN,
    PSC_RANKS_FINAL,
    PSC_RANKS_UNFINALIZED,
    PSC_RANKS_LOST,
    PSC_RANKS_KINDS,
};

enum psc_step_list {
    PSC_STEP_CANDIDATES,
    PSC_STEP_REQUESTS,
    PSC_STEP_PROVEN,
    PSC_STEP_LISTS,
};

struct psc_summary {
    int job_size; /* a message's sets that go beyond it are left out; at first PSC_MAX_RANKS */
    struct psc_rankset *ranks[PSC_RANKS_KINDS];
    double totals[PSC_TOTALS];
    double quiet_ns;      /* since any rank completed a call; infinite without ranks */
    GHashTable *findings; /* a set of struct psc_merged_finding */
    GHashTable *calls;    /* a set of struct psc_merged_call */
    GPtrArray *steps;     /* PSC_STEP_LISTS for each step: sorted arrays of interned strings */
    GPtrArray *remarks;   /* the same: sentences on what was not seen */
    GHashTable *delays;   /* a set of struct psc_delay */
    GArray *busiest;      /* struct psc_busy_rank, the busiest first */
    GArray *phases;       /* struct psc_merged_phase */
    size_t excesses;      /* that messages have added to them */
    unsigned threads;     /* of the largest OpenMP team */
};
typedef struct psc_summary psc_summary;

struct psc_summary *psc_summary_create(void);
/* Accepts NULL. */
void psc_summary_destroy(struct psc_summary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(psc_summary, psc_summary_destroy)

/* Each returns the entry to add to, which is new if need be; NULL, and counted, past the limit. */
struct psc_merged_finding *psc_summary_finding(struct psc_summary *summary,
                                               const struct psc_finding_key *key);
struct psc_merged_call *psc_summary_call(struct psc_summary *summary,
                                         const struct psc_place *place);

void psc_summary_add_step_text(struct psc_summary *summary, size_t step, enum psc_step_list list,
                               const char *text);

void psc_summary_remark(struct psc_summary *summary, const char *format, ...) G_GNUC_PRINTF(2, 3);

void psc_summary_add_phase(struct psc_summary *summary, const struct psc_merged_phase *phase);
/* NULL if there is none. Any name fits NULL. */
const struct psc_merged_phase *psc_summary_phase(const struct psc_summary *summary,
                                                 enum psc_phase_kind kind, const char *name);

/* A rank's say on the finding's phase; NULL if it has none. */
void psc_finding_add_phase(struct psc_merged_finding *finding, const char *phase);

/* How many whole units a metric's value is summed in: nanoseconds for a time. */
double psc_evidence_units(enum psc_metric metric, double value);

/* The bucket of a severity in percent, and of a late rank's share of a wait; -1 if too small. */
int psc_severity_bucket(double severity);
int psc_cause_bucket(double share);

/* Each adds the numbers of `part`, and returns the set to add its ranks to. */
struct psc_rankset *psc_cluster_add(struct psc_merged_cluster *cluster,
                                    const struct psc_merged_cluster *part);
struct psc_rankset *psc_cause_add(struct psc_merged_cause *cause, double ns);

/* Compares the frames. */
bool psc_paths_equal(const struct psc_path *a, const struct psc_path *b);
/* Adds to the equal path, if there is one. A full list loses its lightest. */
void psc_paths_add(GArray *paths, const struct psc_path *path);
/* The same, but quick for paths that come in the order of the list. `next` starts at 0. */
void psc_paths_add_near(GArray *paths, const struct psc_path *path, guint *next);
/* Heaviest first. */
void psc_paths_sort(GArray *paths);

/* Adds `count` values to an array of doubles, from `first` on. */
void psc_sums_add(GArray *sums, size_t first, const double *values, size_t count);

#endif

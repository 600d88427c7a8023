/* What the root of this process and its relays have used so far. */
#ifndef PSC_BENCH_SCALE_METER_H
#define PSC_BENCH_SCALE_METER_H

/* All in bytes but `summaries`. */
struct psc_usage {
    double received;
    double rank_sets;     /* the part of that in the rank sets of summaries */
    double introductions; /* and in agents' first calls and leaves' claims */
    double summaries;
    double largest_summary, largest_summary_rest; /* with and without its rank sets */
    double root_memory, relay_memory;             /* resident, at the peak; of the largest relay */
};

struct psc_usage psc_usage_now(void);

#endif

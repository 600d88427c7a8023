#include "agents/leaf/tally.h"

#include <math.h>

enum {
    MAX_BLAMES = 32,
    SMALLEST_SAMPLE = 8,
};

/* Large messages that move more slowly, in bytes a second, may be stalled instead. */
static const double slowest_bandwidth = 200e6;
/* A slot that has more time in short calls, and still no sample, has lost its records. */
static const double most_pooled_seconds = 0.02;
/* How far a share may be off that rests on the mean size, for want of a histogram. */
static const double mean_size_error = 0.25;

static struct psc_blame *find_blame(GArray *blames, enum psc_metric metric, int rank)
{
    for (guint i = 0; i < blames->len; i++) {
        struct psc_blame *blame = &g_array_index(blames, struct psc_blame, i);
        if (blame->metric == metric && blame->rank == rank)
            return blame;
    }
    return NULL;
}

void psc_blames_add(GArray *blames, struct psc_blame blame)
{
    struct psc_blame *known = find_blame(blames, blame.metric, blame.rank);

    if (!known && blame.rank >= 0 && blames->len >= MAX_BLAMES) {
        /* The newcomer takes the place of the least, whose seconds go to nobody in particular. */
        struct psc_blame *least = NULL;
        for (guint i = 0; i < blames->len; i++) {
            struct psc_blame *other = &g_array_index(blames, struct psc_blame, i);
            if (other->rank >= 0 && (!least || other->seconds < least->seconds))
                least = other;
        }
        if (least) {
            struct psc_blame displaced = *least;
            *least = blame;
            blame = displaced;
        }
        blame.rank = -1;
        known = find_blame(blames, blame.metric, blame.rank);
    }
    if (known)
        known->seconds += blame.seconds;
    else
        g_array_append_val(blames, blame);
}

struct psc_tally *psc_tally_create(void)
{
    struct psc_tally *tally = g_new0(struct psc_tally, 1);

    tally->blames = g_array_new(false, false, sizeof(struct psc_blame));
    tally->partners = psc_rankset_create();
    return tally;
}

void psc_tally_destroy(struct psc_tally *tally)
{
    if (!tally)
        return;
    g_array_unref(tally->blames);
    psc_rankset_destroy(tally->partners);
    g_free(tally);
}

static bool is_sparse(const struct psc_tally *tally)
{
    return !tally || tally->strata[PSC_SHORT].calls < SMALLEST_SAMPLE;
}

void psc_tally_pool(const struct psc_tally *tally, struct psc_examined *pool)
{
    if (!tally || !is_sparse(tally))
        return;
    const struct psc_examined *own = &tally->strata[PSC_SHORT];
    pool->calls += own->calls;
    pool->weights += own->weights;
    pool->squared_weights += own->squared_weights;
    pool->seconds += own->seconds;
    for (int group = 0; group < PSC_SIZE_GROUPS; group++)
        pool->explained[group] += own->explained[group];
    psc_metrics_add(&pool->found, &own->found);
}

/* Long calls count as they were found. The sample of the short ones is scaled to all of them. */
static void add_waits(struct psc_metrics *metrics, double *explained, const struct psc_tally *tally,
                      const struct psc_examined *pool, const struct psc_counters *counters)
{
    static const struct psc_examined nothing;

    for (int stratum = PSC_SHORT; stratum <= PSC_LONG; stratum++) {
        const struct psc_examined *examined = tally ? &tally->strata[stratum] : &nothing;
        double total = counters->stratum_seconds[stratum];
        double scale = 1;
        if (stratum == PSC_SHORT && is_sparse(tally) && total < most_pooled_seconds && pool &&
            pool->calls >= SMALLEST_SAMPLE)
            examined = pool;
        if (stratum == PSC_SHORT && examined->seconds > 0) {
            scale = total / examined->seconds;
            /* A call's waiting share lies between 0 and 1, so its deviation is at most a half. */
            metrics->value[PSC_METRIC_WAIT_ERROR] +=
                total / 2 * sqrt(examined->squared_weights) / examined->weights;
        } else {
            double unseen = fmax(0, total - examined->seconds);
            metrics->value[PSC_METRIC_UNCLASSIFIED] += unseen;
            explained[PSC_SIZE_NONE] += unseen;
        }
        for (int metric = 0; metric < PSC_METRIC_COUNT; metric++)
            metrics->value[metric] += scale * examined->found.value[metric];
        for (int group = 0; group < PSC_SIZE_GROUPS; group++)
            explained[group] += scale * examined->explained[group];
    }
}

/* Shares out the time that is no wait by the size of the messages. */
static void add_transfers(struct psc_metrics *metrics, const double *explained,
                          const struct psc_counters *counters)
{
    double moving = counters->seconds - counters->poll_seconds - explained[PSC_SIZE_NONE];
    double seconds[PSC_SIZE_GROUPS] = {0};
    double counts[PSC_SIZE_GROUPS] = {0};
    double all_seconds = 0;
    double all_counts = 0;

    for (unsigned size_class = 0; size_class < PSC_SIZE_CLASSES; size_class++) {
        seconds[psc_size_group(size_class)] += counters->size_seconds[size_class];
        counts[psc_size_group(size_class)] += counters->size_counts[size_class];
        all_seconds += counters->size_seconds[size_class];
        all_counts += counters->size_counts[size_class];
    }
    bool by_mean = all_seconds <= 0 || all_counts <= 0;
    if (by_mean) {
        double mean = fmin(counters->message_bytes / counters->messages, 1e18);
        enum psc_size_group group = psc_size_group(psc_size_class((uint64_t)mean, 1));
        seconds[group] = counts[group] = all_seconds = all_counts = 1;
    }
    double rest =
        moving - explained[PSC_SIZE_SMALL] - explained[PSC_SIZE_MEDIUM] - explained[PSC_SIZE_LARGE];
    double small =
        fmin(rest, moving * seconds[PSC_SIZE_SMALL] / all_seconds - explained[PSC_SIZE_SMALL]);
    double large =
        fmin(rest, moving * seconds[PSC_SIZE_LARGE] / all_seconds - explained[PSC_SIZE_LARGE]);
    if (small >
        PSC_SLOWEST_LATENCY_NS * 1e-9 * counters->messages * counts[PSC_SIZE_SMALL] / all_counts)
        small = 0;
    metrics->value[PSC_METRIC_SMALL_TIME] = fmax(0, small);
    metrics->value[PSC_METRIC_LARGE_TIME] = fmax(0, large);
    metrics->value[PSC_METRIC_SIZE_ERROR] =
        fmax(0, large - counters->message_bytes / slowest_bandwidth);
    if (by_mean)
        metrics->value[PSC_METRIC_SIZE_ERROR] +=
            mean_size_error * (fmax(0, small) + fmax(0, large));
}

struct psc_metrics psc_tally_metrics(const struct psc_tally *tally, const struct psc_examined *pool,
                                     const struct psc_counters *counters)
{
    struct psc_metrics metrics = {0};
    double explained[PSC_SIZE_GROUPS] = {[PSC_SIZE_NONE] = counters->unfinished_seconds};

    if (counters->family == PSC_FAMILY_SETUP) {
        if (tally && tally->strata[PSC_LONG].calls > 0) {
            metrics = tally->strata[PSC_LONG].found;
            metrics.value[PSC_METRIC_CALLS] = counters->count;
            metrics.value[PSC_METRIC_MPI_TIME] = metrics.value[PSC_METRIC_WAIT_BARRIER];
            metrics.value[PSC_METRIC_UNCLASSIFIED] = 0;
        }
        return metrics;
    }
    if (counters->family == PSC_FAMILY_IO) {
        /* Collective file calls need not wait for anyone, so what is not shown to be a wait is I/O.
         */
        add_waits(&metrics, explained, tally, pool, counters);
        metrics.value[PSC_METRIC_UNCLASSIFIED] = 0;
        metrics.value[PSC_METRIC_IO_TIME] =
            fmax(0, counters->seconds - metrics.value[PSC_METRIC_WAIT_NXN]);
    } else if (counters->family == PSC_FAMILY_RMA_SYNC) {
        metrics.value[PSC_METRIC_RMA_WAIT] = counters->seconds;
    } else {
        metrics.value[PSC_METRIC_UNCLASSIFIED] = counters->unfinished_seconds;
        add_waits(&metrics, explained, tally, pool, counters);
        if (counters->messages > 0)
            add_transfers(&metrics, explained, counters);
    }
    metrics.value[PSC_METRIC_WAITS] = fmin(metrics.value[PSC_METRIC_WAITS], counters->count);
    metrics.value[PSC_METRIC_CALLS] = counters->count;
    metrics.value[PSC_METRIC_BYTES] = counters->bytes;
    metrics.value[PSC_METRIC_MPI_TIME] = counters->seconds;
    metrics.value[PSC_METRIC_POLL_TIME] = counters->poll_seconds;
    metrics.value[PSC_METRIC_FAILED_POLLS] = counters->failed_polls;
    metrics.value[PSC_METRIC_MESSAGES] = counters->messages;
    metrics.value[PSC_METRIC_MESSAGE_BYTES] = counters->message_bytes;
    return metrics;
}

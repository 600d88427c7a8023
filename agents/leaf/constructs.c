#include "agents/leaf/constructs.h"

#include "agents/leaf/findings.h"
#include "agents/leaf/segment.h"

#include <math.h>

static const int64_t longest_lead_in = 50000000;

/* The samples of one line's atomic instructions, on one thread. */
struct atomic {
    unsigned thread, context;
    double seconds, squares, count;
};

/* A profile's entries, added up. */
struct sums {
    GArray *lost, *delay; /* double, by thread */
    struct psc_rankset *leaders;
    double excess;
    int team; /* the largest */
};

static struct psc_profile *locate(struct psc_rank *rank, size_t index)
{
    struct psc_construct construct;
    struct psc_module module;

    if (!psc_segment_construct(rank->segment, index, &construct))
        return NULL;
    bool in_module = psc_segment_module(rank->segment, construct.module, &module);
    const struct psc_place *place =
        psc_places_construct(rank->places, in_module ? &module : NULL, construct.code);
    enum psc_metric cost = construct.cost;
    /* Only its source tells a static loop of GCC's from a plain region or barrier. */
    if ((cost == PSC_METRIC_OMP_REGION || cost == PSC_METRIC_OMP_BARRIER) &&
        g_str_equal(place->call, "omp for"))
        cost = PSC_METRIC_OMP_LOOP;
    struct psc_profile *profile = psc_rank_profile(rank, place, cost);
    g_array_append_vals(profile->slots, &(guint){(guint)index}, 1);
    return profile;
}

struct psc_profile *psc_constructs_profile(struct psc_rank *rank, size_t index)
{
    uint32_t count = rank->segment->construct_count;

    if (index >= MIN(count, PSC_MAX_CONSTRUCTS))
        return NULL;
    if (index >= rank->constructs->len)
        g_ptr_array_set_size(rank->constructs, (gint)index + 1);
    if (!rank->constructs->pdata[index])
        rank->constructs->pdata[index] = locate(rank, index);
    return rank->constructs->pdata[index];
}

struct psc_profile *psc_constructs_tail(struct psc_rank *rank)
{
    struct psc_place place = {.function = psc_intern("the code after the last region")};

    return psc_rank_profile(rank, psc_places_copy(rank->places, place), PSC_METRIC_OMP_SERIAL);
}

/* The sample has landed after the instruction. */
static const struct psc_place *place_of_atomic(struct psc_rank *rank, struct psc_trace *trace)
{
    struct psc_frame before = {trace->frames[0].module, trace->frames[0].offset - 1};
    struct psc_place place;

    if (trace->atomic)
        return trace->atomic;
    psc_places_frames(rank->places, before, &place, 1);
    place.call = psc_intern("omp atomic");
    return trace->atomic = psc_places_copy(rank->places, place);
}

static struct atomic *atomic_of(struct psc_profile *profile, unsigned thread, unsigned context)
{
    if (!profile->atomics)
        profile->atomics = g_array_new(false, false, sizeof(struct atomic));
    for (guint i = 0;; i++) {
        if (i == profile->atomics->len)
            g_array_append_vals(profile->atomics,
                                &(struct atomic){.thread = thread, .context = context}, 1);
        struct atomic *atomic = &g_array_index(profile->atomics, struct atomic, i);
        if (atomic->thread == thread && atomic->context == context)
            return atomic;
    }
}

void psc_constructs_add_atomic(struct psc_rank *rank, const struct psc_moment *moment)
{
    if (rank->segment->serial.threads < 2)
        return;
    struct psc_profile *profile =
        psc_rank_profile(rank, place_of_atomic(rank, moment->trace), PSC_METRIC_OMP_ATOMIC);
    struct atomic *atomic =
        atomic_of(profile, moment->thread, psc_segment_context_now(rank->segment));
    /* The first samples also stand for the moment before sampling began. */
    int64_t since = MIN(rank->history.sampled_since, moment->time);
    double seconds = moment->seconds *
                     (moment->time - since < MIN(since - rank->joined, longest_lead_in) ? 2 : 1);
    atomic->seconds += seconds;
    atomic->squares += seconds * seconds;
    atomic->count++;
}

static void add_atomics(const struct psc_rank *rank, struct psc_profile *profile, struct sums *sums)
{
    double squares = 0;

    for (guint i = 0; i < profile->atomics->len; i++) {
        const struct atomic *atomic = &g_array_index(profile->atomics, struct atomic, i);
        if (!psc_scope_holds(&rank->scope, atomic->context, 0, INT64_MAX))
            continue;
        psc_sums_add(sums->lost, atomic->thread, &atomic->seconds, 1);
        profile->site.metrics.value[PSC_METRIC_SAMPLES] += atomic->count;
        squares += atomic->squares;
    }
    sums->team = (int)MIN(rank->segment->serial.threads, PSC_MAX_TEAM);
    profile->site.metrics.value[PSC_METRIC_SAMPLE_ERROR] = sqrt(squares) / MAX(1, sums->lost->len);
}

static void add_construct(const struct psc_rank *rank, const struct psc_construct *construct,
                          struct psc_profile *profile, struct sums *sums)
{
    double *metrics = profile->site.metrics.value;
    bool is_about_tasks =
        profile->cost == PSC_METRIC_OMP_FINE_TASKS || profile->cost == PSC_METRIC_OMP_UNEVEN_TASKS;

    for (unsigned i = 0; i < construct->threads; i++) {
        struct psc_thread_share share = psc_segment_share(rank->segment, construct, i);
        psc_sums_add(sums->lost, construct->first_thread + i,
                     &(double){psc_ticks_to_seconds(rank->scale, share.lost)}, 1);
        psc_sums_add(sums->delay, construct->first_thread + i,
                     &(double){psc_ticks_to_seconds(rank->scale, share.delay)}, 1);
        metrics[PSC_METRIC_WORK_TIME] +=
            psc_ticks_to_seconds(rank->scale, share.work) / construct->threads;
    }
    psc_rankset_add(sums->leaders, construct->leader);
    sums->team = MAX(sums->team, MAX(2, construct->first_thread + construct->threads));
    sums->excess += psc_ticks_to_seconds(rank->scale, construct->excess);
    metrics[PSC_METRIC_EXECUTIONS] += (double)construct->count;
    metrics[is_about_tasks ? PSC_METRIC_TASKS : PSC_METRIC_SECTIONS] += (double)construct->pieces;
    metrics[PSC_METRIC_TASK_TIME] += psc_ticks_to_seconds(rank->scale, construct->piece_ticks);
}

static void conclude(struct psc_profile *profile, const struct sums *sums)
{
    double *metrics = profile->site.metrics.value;
    /* The teams of a nested region run side by side. */
    int teams = MAX(1, psc_rankset_count(sums->leaders));
    double mean = 0;

    if (profile->cost == PSC_METRIC_OMP_FINE_TASKS)
        g_array_set_size(sums->delay, 0);
    psc_rankset_destroy(profile->late_threads);
    psc_threads_pick(sums->delay, profile->late_threads = psc_rankset_create());
    for (guint i = 0; i < sums->lost->len; i++)
        mean += (g_array_index(sums->lost, double, i) /= teams) / MAX(1, sums->team);
    double seconds = psc_threads_pick(sums->lost, NULL);
    metrics[profile->cost] = seconds;
    metrics[PSC_METRIC_WORK_TIME] /= teams;
    metrics[PSC_METRIC_GAIN] = mean;
    if (profile->cost == PSC_METRIC_OMP_SERIAL) {
        metrics[PSC_METRIC_GAIN] = seconds;
        metrics[PSC_METRIC_BALANCED_GAIN] = mean;
    } else if (psc_rankset_count(profile->late_threads) > 0) {
        metrics[PSC_METRIC_GAIN] = sums->excess / teams;
        metrics[PSC_METRIC_BALANCED_GAIN] = mean;
    } else if (profile->cost != PSC_METRIC_OMP_FINE_TASKS) {
        /* Of a lock, by how much it has held up the last thread. */
        metrics[PSC_METRIC_GAIN] = CLAMP(sums->excess / teams, mean, mean * MAX(1, sums->team));
    }
}

static void add_tail(const struct psc_rank *rank, struct sums *sums)
{
    struct psc_serial serial = rank->segment->serial;
    uint64_t mpi_ticks = rank->segment->watches[psc_rank_main_thread(rank)].mpi_ticks;
    int64_t since = psc_ticks_to_time(rank->scale, serial.since);
    double seconds = (double)(rank->now - since) / PSC_BILLION - rank->in_mpi -
                     psc_ticks_to_seconds(rank->scale, mpi_ticks - serial.mpi_ticks_before);

    if (!serial.since || seconds <= 0 ||
        !psc_scope_holds(&rank->scope, psc_segment_context_now(rank->segment), rank->now,
                         rank->now))
        return;
    sums->team = (int)MIN(serial.threads, PSC_MAX_TEAM);
    for (int thread = 1; thread < sums->team; thread++)
        psc_sums_add(sums->lost, (size_t)thread, &seconds, 1);
}

static void update(struct psc_rank *rank, struct psc_profile *profile)
{
    g_autoptr(GArray) delay = g_array_new(false, true, sizeof(double));
    g_autoptr(psc_rankset) leaders = psc_rankset_create();
    struct sums sums = {.lost = g_array_new(false, true, sizeof(double)), delay, leaders, 0, 0};
    struct psc_construct construct;

    g_clear_pointer(&profile->lost, g_array_unref);
    profile->lost = sums.lost;
    profile->site.metrics = (struct psc_metrics){0};
    if (profile->cost == PSC_METRIC_OMP_SERIAL && rank->segment->serial.other_leaders)
        return;
    for (guint i = 0; i < profile->slots->len; i++)
        if (psc_segment_construct(rank->segment, g_array_index(profile->slots, guint, i),
                                  &construct) &&
            psc_scope_holds(&rank->scope, construct.context,
                            psc_ticks_to_time(rank->scale, construct.first),
                            psc_ticks_to_time(rank->scale, construct.last)))
            add_construct(rank, &construct, profile, &sums);
    /* The first region starts the threads, which cannot be helped. */
    if (profile->cost == PSC_METRIC_OMP_OVERHEAD &&
        profile->site.metrics.value[PSC_METRIC_EXECUTIONS] < 2)
        g_array_set_size(sums.lost, 0);
    if (profile->atomics)
        add_atomics(rank, profile, &sums);
    if (profile->cost == PSC_METRIC_OMP_SERIAL && !profile->slots->len)
        add_tail(rank, &sums);
    conclude(profile, &sums);
}

void psc_constructs_observe(struct psc_rank *rank)
{
    for (guint i = 0; i < rank->profiles->len; i++)
        if (psc_is_openmp_cost(((struct psc_profile *)rank->profiles->pdata[i])->cost))
            update(rank, rank->profiles->pdata[i]);
}

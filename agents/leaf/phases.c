#include "agents/leaf/phases.h"

#include "agents/leaf/constructs.h"
#include "agents/leaf/loop.h"
#include "agents/leaf/segment.h"
#include "agents/tree/delay.h"

#include <math.h>

enum {
    FEWEST_SAMPLES = 32,
    MOST_SAMPLES = 256,
};

enum part {
    START_UP,
    LOOP,
    SHUTDOWN,
    PARTS,
};
static const char *const part_names[PARTS] = {"start-up", PSC_MAIN_LOOP, "shutdown"};

/* A profile belongs to a phase that holds this much of its cost. */
static const double nearly_all = 0.9;

/* How a rank has spent the time of a phase. */
struct usage {
    double setup, mpi, openmp; /* seconds of its main thread */
    GArray *work;              /* double: seconds of each thread in regions */
};

static unsigned context_count(const struct psc_rank *rank)
{
    return rank->context_names->len;
}

static const char *name_of(const struct psc_rank *rank, unsigned index)
{
    return rank->context_names->pdata[index];
}

/* A context never changes its name. */
static void read_names(struct psc_rank *rank)
{
    uint32_t count = rank->segment->context_count;

    while (rank->context_names->len < MIN(count, PSC_MAX_CONTEXTS)) {
        const struct psc_context *context = &rank->segment->contexts[rank->context_names->len];
        g_autofree char *name = g_strndup(context->name, sizeof context->name);
        g_ptr_array_add(rank->context_names, (gpointer)psc_intern(*name ? name : "(no name)"));
    }
}

static unsigned parent_of(const struct psc_rank *rank, unsigned index)
{
    return rank->segment->contexts[index].parent % index;
}

/* The scope of a mark in all the places where it is. Any letter case fits, unless it is `exact`. */
static struct psc_scope scope_of_mark(const struct psc_rank *rank, const char *name, bool exact)
{
    struct psc_scope scope = {0};

    memset(scope.excludes, true, sizeof scope.excludes);
    for (unsigned index = 1; index < context_count(rank); index++) {
        struct psc_context context = rank->segment->contexts[index];
        scope.excludes[index] = scope.excludes[parent_of(rank, index)];
        if (!scope.excludes[index] || (exact ? name_of(rank, index) != name
                                             : g_ascii_strcasecmp(name_of(rank, index), name) != 0))
            continue;
        scope.is_confined = true;
        scope.name = name_of(rank, index);
        if (context.is_early && !exact)
            continue;
        scope.excludes[index] = false;
        scope.executions += (int64_t)MIN(context.count, UINT32_MAX);
        scope.seconds += psc_ticks_to_seconds(rank->scale, context.ticks);
        if (context.entered)
            scope.seconds +=
                fmax(0, (double)(rank->now - psc_ticks_to_time(rank->scale, context.entered)) /
                            PSC_BILLION);
    }
    return scope;
}

static struct psc_scope scope_of_part(const struct psc_rank *rank, struct psc_loop loop,
                                      enum part part)
{
    const int64_t bounds[PARTS + 1] = {rank->started, loop.from, loop.until + 1, rank->now + 1};

    if (!loop.iterations)
        return (struct psc_scope){0};
    return (struct psc_scope){.is_confined = true,
                              .name = psc_intern(part_names[part]),
                              .from = bounds[part],
                              .until = bounds[part + 1] - 1,
                              .seconds =
                                  fmax(0, (double)(bounds[part + 1] - bounds[part]) / PSC_BILLION),
                              .executions = part == LOOP ? loop.iterations : 0};
}

static const char *first_marked_phase(const struct psc_rank *rank)
{
    for (unsigned index = 1; index < context_count(rank); index++)
        if (rank->segment->contexts[index].is_phase)
            return name_of(rank, index);
    return PSC_MAIN_LOOP;
}

static struct psc_scope scope_named(struct psc_rank *rank, const char *name)
{
    struct psc_scope scope = scope_of_mark(rank, name, false);

    for (int part = 0; part < PARTS && !scope.is_confined; part++)
        if (g_ascii_strcasecmp(name, part_names[part]) == 0)
            return scope_of_part(rank, rank->loop, part);
    if (scope.is_confined)
        return scope;
    scope = scope_of_part(rank, psc_loop_find(rank, name), LOOP);
    scope.name = psc_intern(name);
    return scope;
}

void psc_phases_choose(struct psc_rank *rank, const Psc__Settings *settings)
{
    struct psc_scope *scope = &rank->scope;

    read_names(rank);
    rank->loop = psc_loop_find(rank, NULL);
    *scope = scope_named(rank, settings->phase ? settings->phase : first_marked_phase(rank));
    if ((!settings->phase && !settings->delay) || (!scope->until && !scope->executions))
        *scope = (struct psc_scope){.executions = scope->executions};
    if (!settings->delay || !scope->until)
        return;
    /* Of a loop that is not marked, the monitor knows nothing: we skip what we have seen so far. */
    if (!rank->resumed && scope->executions > settings->delay && !rank->ended)
        rank->resumed = rank->now;
    scope->resumed = rank->resumed;
    if (scope->resumed)
        scope->seconds = fmax(0, (double)(scope->until - scope->resumed) / PSC_BILLION);
    else
        *scope = (struct psc_scope){.executions = scope->executions};
}

/* One slot or construct of a profile. */
struct item {
    unsigned context;
    int64_t first, last;
    double seconds; /* for which the main thread was not working */
    bool is_setup;
    struct psc_construct construct; /* without threads if there is none */
};

static struct item item_at(struct psc_rank *rank, const struct psc_profile *profile, guint i)
{
    guint index = g_array_index(profile->slots, guint, i);
    struct item item = {0};

    if (profile->cost == PSC_METRIC_MPI_TIME) {
        struct psc_counters counters = psc_rank_counters(rank, index);
        /* Unless threads can be in MPI side by side, the main one has to wait for the others. */
        bool counts = !rank->segment->concurrent ||
                      psc_rank_slot(rank, index)->thread == psc_rank_main_thread(rank);
        return (struct item){.context = counters.context,
                             .first = counters.first,
                             .last = counters.last,
                             .seconds = counts ? counters.seconds : 0,
                             .is_setup = counters.family == PSC_FAMILY_SETUP};
    }
    if (!psc_segment_construct(rank->segment, index, &item.construct) ||
        item.construct.leader != psc_rank_main_thread(rank))
        return (struct item){0};
    item.context = item.construct.context;
    item.first = psc_ticks_to_time(rank->scale, item.construct.first);
    item.last = psc_ticks_to_time(rank->scale, item.construct.last);
    if (!item.construct.first_thread && item.construct.threads)
        item.seconds = psc_ticks_to_seconds(
            rank->scale, psc_segment_share(rank->segment, &item.construct, 0).lost);
    return item;
}

/* The innermost mark around it, or else its part of the run; NULL for the main loop. */
static const char *phase_of(const struct psc_rank *rank, const struct item *item)
{
    if (item->context && item->context < context_count(rank))
        return name_of(rank, item->context);
    if (!rank->loop.iterations ||
        (item->last >= rank->loop.from && item->first <= rank->loop.until))
        return NULL;
    return psc_intern(part_names[item->last < rank->loop.from ? START_UP : SHUTDOWN]);
}

static double weight_of(const struct item *item)
{
    return item->construct.threads ? (double)item->construct.lost + (double)item->construct.excess
                                   : item->seconds;
}

void psc_phases_label(struct psc_rank *rank)
{
    for (guint p = 0; p < rank->profiles->len; p++) {
        struct psc_profile *profile = rank->profiles->pdata[p];
        double lead = 0;
        double all = 0;
        for (guint i = 0; profile->course && i < profile->slots->len; i++) {
            struct item item = item_at(rank, profile, i);
            const char *phase = phase_of(rank, &item);
            lead += phase == profile->phase ? weight_of(&item) : -weight_of(&item);
            if (lead < 0)
                profile->phase = phase;
            lead = fabs(lead);
            all += weight_of(&item);
        }
        if (lead < (2 * nearly_all - 1) * all)
            profile->phase = NULL;
    }
}

static void add_item(const struct psc_rank *rank, const struct item *item, struct usage *usage)
{
    *(item->is_setup            ? &usage->setup
      : item->construct.threads ? &usage->openmp
                                : &usage->mpi) += item->seconds;
    for (unsigned i = 0; i < item->construct.threads; i++) {
        uint64_t work = psc_segment_share(rank->segment, &item->construct, i).work;
        psc_sums_add(usage->work, item->construct.first_thread + i,
                     &(double){psc_ticks_to_seconds(rank->scale, work)}, 1);
    }
}

static void add_phase(const struct psc_rank *rank, const GArray *items,
                      const struct psc_scope *scope, enum psc_phase_kind kind,
                      struct psc_summary *summary)
{
    g_autoptr(GArray) work = g_array_new(false, true, sizeof(double));
    struct usage usage = {.work = work};
    struct psc_merged_phase phase = {.name = scope->name, .kind = kind};
    int64_t begin = scope->until ? scope->from : rank->now;

    for (guint i = 0; i < items->len; i++) {
        const struct item *item = &g_array_index(items, struct item, i);
        if (!psc_scope_holds(scope, item->context, item->first, item->last))
            continue;
        add_item(rank, item, &usage);
        begin = scope->until ? begin : MIN(begin, item->first);
    }
    double seconds = fmax(0, scope->seconds - usage.setup);
    double outside = fmax(0, seconds - usage.mpi);
    double useful = fmax(0, outside - usage.openmp);
    double most = useful;
    for (guint thread = 1; thread < work->len; thread++) {
        useful += fmin(seconds, g_array_index(work, double, thread));
        most = fmax(most, fmin(seconds, g_array_index(work, double, thread)));
    }
    phase.sums[PSC_PHASE_RANKS] = 1;
    phase.sums[PSC_PHASE_THREADS] = CLAMP(rank->segment->serial.threads, 1, PSC_MAX_TEAM);
    phase.sums[PSC_PHASE_BEGIN_NS] = (double)MAX(0, begin - rank->started);
    phase.sums[PSC_PHASE_NS] = phase.maxima[PSC_PHASE_LONGEST_NS] = round(seconds * PSC_BILLION);
    phase.sums[PSC_PHASE_OUTSIDE_MPI_NS] = phase.maxima[PSC_PHASE_MOST_OUTSIDE_MPI_NS] =
        round(outside * PSC_BILLION);
    phase.sums[PSC_PHASE_USEFUL_NS] = round(useful * PSC_BILLION);
    phase.maxima[PSC_PHASE_MOST_USEFUL_NS] = round(most * PSC_BILLION);
    phase.maxima[PSC_PHASE_ITERATIONS] = (double)scope->executions;
    psc_summary_add_phase(summary, &phase);
}

static void add_marks(const struct psc_rank *rank, const GArray *items, struct psc_summary *summary)
{
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);

    for (unsigned index = 1; index < context_count(rank); index++) {
        const char *name = name_of(rank, index);
        if (!g_hash_table_add(done, (gpointer)name))
            continue;
        struct psc_scope scope = scope_of_mark(rank, name, true);
        if (scope.name)
            add_phase(rank, items, &scope,
                      rank->segment->contexts[index].is_phase ? PSC_PHASE_MARKED
                                                              : PSC_PHASE_USER_REGION,
                      summary);
    }
}

/* Of a spread of its samples, so that only functions with a notable share are likely to count. */
static void add_hot_functions(const struct psc_rank *rank, struct psc_busy_rank *busy)
{
    const GArray *moments = rank->history.moments;
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);

    busy->is_sampled = moments->len >= FEWEST_SAMPLES;
    for (guint i = 0; i < moments->len; i += 1 + moments->len / MOST_SAMPLES) {
        struct psc_trace *trace = g_array_index(moments, struct psc_moment, i).trace;
        if (trace->activity != PSC_ACTIVITY_COMPUTING || !g_hash_table_add(done, trace))
            continue;
        const struct psc_path *path = psc_traces_path(rank->traces, trace);
        for (size_t frame = 0; frame < path->depth; frame++) {
            struct psc_place function = psc_place_function_only(&path->frames[frame]);
            psc_busy_rank_add_site(busy, &function);
        }
    }
}

static void add_busy_rank(const struct psc_rank *rank, const GArray *items,
                          struct psc_summary *summary)
{
    struct psc_busy_rank busy = {.rank = rank->number};
    double seconds = psc_rank_life(rank);

    for (guint i = 0; i < items->len; i++)
        if (g_array_index(items, struct item, i).is_setup)
            seconds -= g_array_index(items, struct item, i).seconds;
    for (guint i = 0; i < rank->profiles->len; i++) {
        const struct psc_site *site = &((struct psc_profile *)rank->profiles->pdata[i])->site;
        psc_busy_rank_add_site(&busy, site->place);
        for (int metric = 0; metric < PSC_METRIC_COUNT; metric++)
            if ((psc_is_wait(metric) || metric == PSC_METRIC_POLL_TIME) &&
                site->metrics.value[metric] > 0 && !g_str_equal(site->place->call, "MPI_Finalize"))
                seconds -= site->metrics.value[metric];
    }
    add_hot_functions(rank, &busy);
    busy.busy_ns = round(fmax(0, seconds) * PSC_BILLION);
    psc_summary_add_busy_rank(summary, &busy);
}

void psc_phases_summarise(struct psc_rank *rank, struct psc_summary *summary)
{
    g_autoptr(GArray) items = g_array_new(false, false, sizeof(struct item));
    struct psc_scope run = {.name = psc_intern("run"), .seconds = psc_rank_life(rank)};

    for (guint p = 0; p < rank->profiles->len; p++) {
        const struct psc_profile *profile = rank->profiles->pdata[p];
        for (guint i = 0; i < profile->slots->len; i++) {
            struct item item = item_at(rank, profile, i);
            if (item.first)
                g_array_append_val(items, item);
        }
    }
    add_phase(rank, items, &run, PSC_PHASE_RUN, summary);
    for (int part = 0; rank->loop.iterations && part < PARTS; part++) {
        struct psc_scope scope = scope_of_part(rank, rank->loop, part);
        add_phase(rank, items, &scope, PSC_PHASE_DETECTED, summary);
    }
    add_marks(rank, items, summary);
    if (rank->scope.is_confined)
        add_phase(rank, items, &rank->scope, PSC_PHASE_CHOSEN, summary);
    add_busy_rank(rank, items, summary);
}

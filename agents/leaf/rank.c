#include "agents/leaf/rank.h"

#include "agents/leaf/constructs.h"
#include "agents/leaf/course.h"
#include "agents/leaf/segment.h"
#include "agents/leaf/stacks.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <unistd.h>

/* A site gets a few stacks at once, and then more with the square root of its seconds. */
enum {
    FIRST_STACKS = 4,
    STACKS_IN_A_SECOND = 32,
};

/* Where messages come faster than this, their sizes are counted in one experiment of so many. */
enum {
    DENSE_MESSAGES_PER_SECOND = 100000,
    SIZE_EXPERIMENTS = 8,
};

static void clear_slot(gpointer slot)
{
    psc_tally_destroy(((struct psc_rank_slot *)slot)->tally);
}

static void destroy_profile(gpointer pointer)
{
    struct psc_profile *profile = pointer;

    g_clear_pointer(&profile->blames, g_array_unref);
    g_clear_pointer(&profile->stacks, g_array_unref);
    g_clear_pointer(&profile->atomics, g_array_unref);
    g_clear_pointer(&profile->course, g_array_unref);
    g_free(profile->baseline);
    g_clear_pointer(&profile->lost, g_array_unref);
    psc_rankset_destroy(profile->late_threads);
    g_array_unref(profile->slots);
    g_free(profile);
}

static guint hash_profile(gconstpointer profile)
{
    return g_direct_hash(((const struct psc_profile *)profile)->site.place);
}

static gboolean profiles_equal(gconstpointer left, gconstpointer right)
{
    const struct psc_profile *a = left;
    const struct psc_profile *b = right;

    return a->site.place == b->site.place && a->cost == b->cost;
}

struct psc_rank *psc_rank_create(const struct psc_join *join, struct psc_segment *segment,
                                 struct psc_tick_scale *scale, struct psc_places *places,
                                 struct psc_traces *traces)
{
    struct psc_rank *rank = g_new(struct psc_rank, 1);
    int64_t joined = psc_ticks_to_time(scale, segment->joined);

    *rank = (struct psc_rank){.number = (int)join->rank,
                              .pid = join->pid,
                              .has_mpi = join->has_mpi,
                              .local_size = join->local_size,
                              .segment = segment,
                              .scale = scale,
                              .places = places,
                              .traces = traces,
                              .space = psc_space_create(segment, join->pid),
                              .started = joined - psc_sane_time(segment->age_ns),
                              .joined = joined,
                              .now = joined,
                              .last_completion = joined,
                              .slots = g_array_new(false, true, sizeof(struct psc_rank_slot)),
                              .context_names = g_ptr_array_new(),
                              .constructs = g_ptr_array_new(),
                              .profiles = g_ptr_array_new_with_free_func(destroy_profile),
                              .by_place = g_hash_table_new(hash_profile, profiles_equal)};
    g_autofree char *maps = g_strdup_printf("/proc/%d/maps", rank->pid);
    rank->image = rank->has_mpi ? -1 : open(maps, O_RDONLY | O_CLOEXEC);
    psc_threads_init(&rank->threads);
    psc_history_init(&rank->history);
    g_array_set_clear_func(rank->slots, clear_slot);
    return rank;
}

void psc_rank_destroy(struct psc_rank *rank)
{
    if (!rank)
        return;
    if (rank->image >= 0)
        close(rank->image);
    psc_threads_clear(&rank->threads);
    psc_history_clear(&rank->history);
    psc_space_destroy(rank->space);
    g_ptr_array_unref(rank->constructs);
    g_ptr_array_unref(rank->context_names);
    psc_segment_unmap(rank->segment);
    g_array_unref(rank->slots);
    g_ptr_array_unref(rank->profiles);
    g_hash_table_unref(rank->by_place);
    g_free(rank);
}

void psc_rank_check(struct psc_rank *rank, int64_t now, bool give_up)
{
    if (rank->ended)
        return;
    /* A process in a namespace that we cannot see has pid 0. */
    bool dead = rank->pid > 0 && kill(rank->pid, 0) < 0 && errno == ESRCH;
    /* After an exec, the old program has no mappings left. */
    dead |= rank->image >= 0 && pread(rank->image, &(char){0}, 1, 0) == 0;
    uint64_t finalized = rank->segment->finalized;
    uint64_t completed = psc_segment_completed_calls(rank->segment);

    rank->finalized = finalized != 0;
    rank->ended = finalized || dead || give_up || (!rank->has_mpi && rank->segment->superseded);
    rank->now = finalized ? psc_ticks_to_time(rank->scale, finalized) : now;
    if (completed != rank->completed_calls)
        rank->last_completion = rank->now;
    rank->completed_calls = completed;
}

double psc_rank_life(const struct psc_rank *rank)
{
    return (double)MAX(rank->now - rank->started, 1) / PSC_BILLION;
}

guint psc_rank_main_thread(const struct psc_rank *rank)
{
    return (rank->has_mpi ? rank->segment->slots[0].thread : rank->segment->first_thread - 1) %
           PSC_MAX_WATCHES;
}

struct psc_rank_slot *psc_rank_slot(struct psc_rank *rank, size_t index)
{
    if (index >= rank->slots->len) {
        uint32_t count = rank->segment->slot_count;
        if (index >= MIN(count, PSC_MAX_SLOTS))
            return NULL;
        g_array_set_size(rank->slots, (guint)index + 1);
    }
    return &g_array_index(rank->slots, struct psc_rank_slot, index);
}

struct psc_tally *psc_rank_tally(struct psc_rank *rank, size_t slot)
{
    struct psc_rank_slot *known = psc_rank_slot(rank, slot);

    if (known && !known->tally)
        known->tally = psc_tally_create();
    return known ? known->tally : NULL;
}

struct psc_counters psc_rank_counters(const struct psc_rank *rank, size_t slot)
{
    return psc_segment_counters(rank->segment, slot, rank->scale, rank->now);
}

struct psc_profile *psc_rank_profile(struct psc_rank *rank, const struct psc_place *place,
                                     enum psc_metric cost)
{
    struct psc_profile wanted;

    wanted.site.place = place;
    wanted.cost = cost;
    struct psc_profile *profile = g_hash_table_lookup(rank->by_place, &wanted);
    if (profile)
        return profile;
    profile = g_new0(struct psc_profile, 1);
    profile->site.place = place;
    profile->cost = cost;
    profile->site.function = psc_places_function(rank->places, place);
    profile->slots = g_array_new(false, false, sizeof(guint));
    g_ptr_array_add(rank->profiles, profile);
    g_hash_table_add(rank->by_place, profile);
    return profile;
}

static void locate_slot(struct psc_rank *rank, guint index, struct psc_rank_slot *slot)
{
    const struct psc_slot *shared = &rank->segment->slots[index];
    char call[sizeof shared->call + 1] = "";
    struct psc_module module;

    memcpy(call, shared->call, sizeof shared->call);
    slot->caller = shared->caller;
    slot->thread = shared->thread;
    bool in_module = psc_segment_module(rank->segment, shared->module, &module);
    slot->profile = psc_rank_profile(rank,
                                     psc_places_call(rank->places, in_module ? &module : NULL,
                                                     slot->caller, psc_intern(*call ? call : "?")),
                                     PSC_METRIC_MPI_TIME);
    g_array_append_val(slot->profile->slots, index);
}

static int by_function(gconstpointer left, gconstpointer right)
{
    uintptr_t a = (uintptr_t)(*(struct psc_profile *const *)left)->site.function;
    uintptr_t b = (uintptr_t)(*(struct psc_profile *const *)right)->site.function;

    return (a > b) - (a < b);
}

struct psc_profile *psc_rank_slot_profile(struct psc_rank *rank, size_t slot)
{
    struct psc_rank_slot *known = psc_rank_slot(rank, slot);

    if (known && !known->profile && rank->segment->slots[slot].ready)
        locate_slot(rank, (guint)slot, known);
    return known ? known->profile : NULL;
}

static void add_blames(struct psc_profile *profile, const GArray *blames)
{
    if (!profile->blames)
        profile->blames = g_array_new(false, false, sizeof(struct psc_blame));
    for (guint i = 0; i < blames->len; i++)
        psc_blames_add(profile->blames, g_array_index(blames, struct psc_blame, i));
}

/* Threads are at a site side by side, so it costs the rank what it costs the busiest of them. But
 * they may have taken turns, and one that only listens may wait at no cost: that is doubt. */
static void scale_to_busiest(struct psc_metrics *metrics, const GArray *thread_seconds)
{
    double busiest = 0;
    double all = metrics->value[PSC_METRIC_MPI_TIME];

    for (guint i = 0; i < thread_seconds->len; i++)
        busiest = fmax(busiest, g_array_index(thread_seconds, double, i));
    if (thread_seconds->len > 0)
        metrics->value[PSC_METRIC_OTHER_THREADS] = all - g_array_index(thread_seconds, double, 0);
    for (int metric = 0; busiest < all && metric < PSC_METRIC_COUNT; metric++)
        if (psc_metric_is_time(metric))
            metrics->value[metric] *= busiest / all;
}

static void note_polls(const struct psc_rank *rank, struct psc_rank_slot *slot,
                       const struct psc_counters *counters)
{
    if (counters->failed_polls == slot->failed_polls)
        return;
    if (slot->last_poll <= rank->last_completion)
        slot->first_poll = rank->now;
    slot->last_poll = rank->now;
    slot->failed_polls = counters->failed_polls;
}

static void update_profile(struct psc_rank *rank, struct psc_profile *profile,
                           const struct psc_examined *pool, GArray *thread_seconds)
{
    profile->site.metrics = (struct psc_metrics){0};
    if (profile->blames)
        g_array_set_size(profile->blames, 0);
    g_array_set_size(thread_seconds, 0);
    for (guint i = 0; i < profile->slots->len; i++) {
        guint index = g_array_index(profile->slots, guint, i);
        struct psc_rank_slot *slot = psc_rank_slot(rank, index);
        struct psc_counters counters = psc_rank_counters(rank, index);

        note_polls(rank, slot, &counters);
        if (slot->thread == psc_rank_main_thread(rank))
            rank->in_mpi += counters.unfinished_seconds;
        if (!psc_scope_holds(&rank->scope, counters.context, counters.first, counters.last))
            continue;
        struct psc_metrics metrics = psc_tally_metrics(slot->tally, pool, &counters);
        if (counters.family == PSC_FAMILY_SETUP)
            rank->setup += counters.seconds - metrics.value[PSC_METRIC_MPI_TIME];
        psc_metrics_add(&profile->site.metrics, &metrics);
        psc_sums_add(thread_seconds, MIN(slot->thread, PSC_MAX_THREAD_ROWS - 1),
                     &metrics.value[PSC_METRIC_MPI_TIME], 1);
        if (slot->tally)
            add_blames(profile, slot->tally->blames);
    }
    if (rank->segment->concurrent)
        scale_to_busiest(&profile->site.metrics, thread_seconds);
}

/* From the name of an MPI function to its struct psc_examined. */
static GHashTable *pool_samples(const struct psc_rank *rank)
{
    GHashTable *pools = g_hash_table_new_full(NULL, NULL, NULL, g_free);

    for (guint i = 0; i < rank->slots->len; i++) {
        const struct psc_rank_slot *slot = &g_array_index(rank->slots, struct psc_rank_slot, i);
        if (!slot->tally || !slot->profile)
            continue;
        gpointer call = (gpointer)slot->profile->site.place->call;
        if (!g_hash_table_contains(pools, call))
            g_hash_table_insert(pools, call, g_new0(struct psc_examined, 1));
        psc_tally_pool(slot->tally, g_hash_table_lookup(pools, call));
    }
    return pools;
}

void psc_rank_locate(struct psc_rank *rank)
{
    uint32_t constructs = rank->segment->construct_count;

    for (guint index = 0; psc_rank_slot(rank, index); index++)
        psc_rank_slot_profile(rank, index);
    for (uint32_t index = 0; index < MIN(constructs, PSC_MAX_CONSTRUCTS); index++)
        psc_constructs_profile(rank, index);
    if (constructs > 0)
        psc_constructs_tail(rank);
    if (rank->sorted != rank->profiles->len)
        g_ptr_array_sort(rank->profiles, by_function);
    rank->sorted = rank->profiles->len;
}

struct psc_observation psc_rank_observe(struct psc_rank *rank)
{
    g_autoptr(GArray) thread_seconds = g_array_new(false, true, sizeof(double));

    rank->in_mpi = rank->setup = 0;
    g_autoptr(GHashTable) pools = pool_samples(rank);
    for (guint i = 0; i < rank->profiles->len; i++) {
        struct psc_profile *profile = rank->profiles->pdata[i];
        if (!psc_is_openmp_cost(profile->cost))
            update_profile(rank, profile, g_hash_table_lookup(pools, profile->site.place->call),
                           thread_seconds);
    }
    psc_constructs_observe(rank);
    for (guint i = 0; i < rank->profiles->len; i++)
        psc_course_note(rank, rank->profiles->pdata[i]);
    rank->observed = rank->now;
    return (struct psc_observation){
        rank->scope.is_confined ? fmax(rank->scope.seconds - rank->setup, 1e-9)
                                : psc_rank_life(rank),
        (struct psc_site **)rank->profiles->pdata,
        rank->profiles->len,
        {[PSC_MPI_PROPERTIES] = !rank->has_mpi, [PSC_OPENMP_PROPERTIES] = !rank->constructs->len}};
}

static double root_of_seconds(const struct psc_profile *profile)
{
    return sqrt(profile->site.metrics.value[PSC_METRIC_MPI_TIME]);
}

static void request_at(struct psc_rank *rank, const struct psc_profile *profile)
{
    unsigned requests = profile->site.requests & ~(unsigned)PSC_REQUEST_SAMPLES;

    if (profile->stack_samples >= FIRST_STACKS + STACKS_IN_A_SECOND * root_of_seconds(profile))
        requests &= ~(unsigned)PSC_REQUEST_STACKS;
    if (profile->size_requests % SIZE_EXPERIMENTS != 1 &&
        profile->site.metrics.value[PSC_METRIC_MESSAGES] >
            DENSE_MESSAGES_PER_SECOND * (double)(rank->now - rank->started) / PSC_BILLION)
        requests &= ~(unsigned)PSC_REQUEST_SIZES;
    for (guint i = 0; i < profile->slots->len; i++) {
        struct psc_slot *slot = &rank->segment->slots[g_array_index(profile->slots, guint, i)];
        if (slot->requests != requests)
            slot->requests = requests;
    }
}

void psc_rank_request(struct psc_rank *rank)
{
    for (guint i = 0; i < rank->profiles->len; i++) {
        struct psc_profile *profile = rank->profiles->pdata[i];
        profile->size_requests += (profile->site.requests & PSC_REQUEST_SIZES) != 0;
        if (profile->site.requests & PSC_REQUEST_SAMPLES)
            psc_threads_hurry(&rank->threads, rank->now);
        if (!psc_is_openmp_cost(profile->cost))
            request_at(rank, profile);
    }
}

static void take_stack(struct psc_rank *rank, const struct psc_stack_buffer *buffer)
{
    const struct psc_rank_slot *slot = psc_rank_slot(rank, buffer->slot);

    if (!slot || !slot->profile)
        return;
    struct psc_profile *profile = slot->profile;
    if (!profile->stacks)
        profile->stacks = g_array_new(false, false, sizeof(struct psc_path));
    struct psc_path path = psc_stack_callers(rank->space, rank->places, &buffer->sample,
                                             profile->site.place, slot->caller);
    /* Later samples are rarer, so each stands for more. */
    path.ns =
        psc_ticks_to_seconds(rank->scale, buffer->ticks) * PSC_BILLION * root_of_seconds(profile);
    psc_paths_add(profile->stacks, &path);
    profile->stack_samples++;
    request_at(rank, profile);
}

void psc_rank_take_stacks(struct psc_rank *rank)
{
    for (int i = 0; i < PSC_STACK_BUFFERS; i++) {
        struct psc_stack_buffer *buffer = &rank->segment->stacks[i];
        if (buffer->state != PSC_STACK_FULL)
            continue;
        g_autofree struct psc_stack_buffer *copy = g_memdup2(buffer, sizeof *buffer);
        take_stack(rank, copy);
        buffer->state = PSC_STACK_FREE;
    }
}

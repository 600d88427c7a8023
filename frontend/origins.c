#include "frontend/origins.h"

#include <math.h>

enum {
    MAX_HOPS = 64,
    MAX_ORIGINS = 32,
};

/* Parts of the whole excess: below these a function is left to its caller, and an origin left out.
 */
static const double least_function = 0.1, least_origin = 0.02;
/* A stack is common to both sides if less than this part of its time is excess. */
static const double most_common_excess = 0.25;

static void clear_origin(gpointer pointer)
{
    struct psc_origin *origin = pointer;

    psc_rankset_destroy(origin->what.ranks);
    psc_rankset_destroy(origin->what.threads);
}

GArray *psc_origins_create(void)
{
    GArray *origins = g_array_new(false, false, sizeof(struct psc_origin));

    g_array_set_clear_func(origins, clear_origin);
    return origins;
}

static bool same_function(const struct psc_place *a, const struct psc_place *b)
{
    return a->function == b->function && a->module == b->module &&
           (a->function || a->offset == b->offset);
}

bool psc_origins_agree(const struct psc_origin *a, const struct psc_origin *b)
{
    if (a->what.activity != b->what.activity || a->what.is_between != b->what.is_between)
        return false;
    return a->what.is_between ? psc_paths_equal(&a->what.path, &b->what.path)
                              : same_function(a->what.path.frames, b->what.path.frames);
}

void psc_origins_add(GArray *origins, const struct psc_origin *origin, double weight)
{
    guint index = 0;

    while (index < origins->len &&
           !psc_origins_agree(&g_array_index(origins, struct psc_origin, index), origin))
        index++;
    if (index == origins->len) {
        struct psc_origin fresh = {.what = origin->what, .heaviest = -INFINITY};
        fresh.what.ranks = psc_rankset_create();
        fresh.what.threads = psc_rankset_create();
        g_array_append_val(origins, fresh);
    }
    struct psc_origin *known = &g_array_index(origins, struct psc_origin, index);
    known->share += weight * origin->share;
    known->direct_share += weight * origin->direct_share;
    known->doubtful_share = hypot(known->doubtful_share, weight * origin->doubtful_share);
    if (weight * origin->heaviest > known->heaviest) {
        known->heaviest = weight * origin->heaviest;
        known->what.path = origin->what.path;
    }
    if (weight * origin->share <= 0)
        return;
    psc_rankset_add_all(known->what.ranks, origin->what.ranks);
    psc_rankset_add_all(known->what.threads, origin->what.threads);
}

static int larger_first(gconstpointer left, gconstpointer right)
{
    const struct psc_origin *a = left;
    const struct psc_origin *b = right;

    return a->share != b->share ? (a->share < b->share) - (a->share > b->share)
                                : psc_place_compare(a->what.path.frames, b->what.path.frames);
}

void psc_origins_sort(GArray *origins)
{
    g_array_sort(origins, larger_first);
}

/* The excesses of one delay. */
struct sides {
    struct psc_excess **all;
    guint count;
    double waiting_weight; /* under 1 if some charges have not arrived */
    double excess_ns;      /* of the functions that have any */
    GHashTable *inclusive; /* from a function to its net nanoseconds, as a double */
};

static double net_of(const struct sides *sides, const struct psc_excess *excess)
{
    return excess->path.ns - sides->waiting_weight * excess->waiting_ns;
}

/* How many frames two stacks have in common, from the innermost on. */
static size_t common_depth(const struct psc_path *a, const struct psc_path *b)
{
    size_t depth = 0;

    while (depth < a->depth && depth < b->depth &&
           same_function(&a->frames[depth], &b->frames[depth]))
        depth++;
    return depth;
}

/* Of the stacks that pass through each function. */
static void sum_up_functions(struct sides *sides)
{
    for (guint i = 0; i < sides->count; i++) {
        const struct psc_path *path = &sides->all[i]->path;
        for (size_t frame = 0; frame < path->depth && psc_excess_is_stack(sides->all[i]); frame++) {
            struct psc_place function = psc_place_function_only(&path->frames[frame]);
            size_t first = 0;
            while (!same_function(&path->frames[first], &function))
                first++;
            if (!g_hash_table_contains(sides->inclusive, &function))
                g_hash_table_insert(sides->inclusive, g_memdup2(&function, sizeof function),
                                    g_new0(double, 1));
            if (first == frame)
                *(double *)g_hash_table_lookup(sides->inclusive, &function) +=
                    net_of(sides, sides->all[i]);
        }
    }
}

static double inclusive_net(const struct sides *sides, const struct psc_place *place)
{
    struct psc_place function = psc_place_function_only(place);

    return *(double *)g_hash_table_lookup(sides->inclusive, &function);
}

/* The time of both sides in some stacks, and their difference. */
struct balance {
    double both, net;
};

static bool is_common_beside(struct balance common, struct balance other)
{
    return common.net < most_common_excess * common.both &&
           common.net * other.both < other.net * common.both / 2;
}

/* The innermost function says least if the work of both sides goes through it too. Then the one to
 * name is the first caller that sets this stack apart. */
static size_t skip_shared_helpers(const struct sides *sides, const struct psc_path *path)
{
    struct balance parting[PSC_PATH_FRAMES + 1] = {0}; /* by where they part from this stack */
    size_t frame = 0;

    for (guint i = 0; i < sides->count; i++) {
        const struct psc_excess *other = sides->all[i];
        size_t depth = psc_excess_is_stack(other) ? common_depth(path, &other->path) : 0;
        depth = depth && depth == MIN(path->depth, other->path.depth) ? path->depth : depth;
        parting[depth].both += other->path.ns + sides->waiting_weight * other->waiting_ns;
        parting[depth].net += net_of(sides, other);
    }
    struct balance own = parting[path->depth];
    for (size_t depth = 1; depth < path->depth; depth++)
        if (parting[depth].both > least_function * own.both &&
            (is_common_beside(parting[depth], own) || is_common_beside(own, parting[depth])))
            frame = depth;
    return frame;
}

static struct psc_excess name_function(const struct sides *sides, const struct psc_excess *excess)
{
    struct psc_excess named = *excess;

    if (!psc_excess_is_stack(excess))
        return named;
    size_t frame = skip_shared_helpers(sides, &excess->path);
    size_t wider = frame;
    while (wider < excess->path.depth && fabs(inclusive_net(sides, &excess->path.frames[wider])) <
                                             least_function * sides->excess_ns)
        wider++;
    /* Nearly everything is inside the outermost one. */
    frame = wider + 1 < excess->path.depth ? wider : frame;
    named.path.depth -= frame;
    memmove(named.path.frames, &named.path.frames[frame],
            named.path.depth * sizeof *named.path.frames);
    return named;
}

/* Ranks that call MPI at different sites have the same pause between different calls. So only what
 * is left of all such time together counts, where the late side has it. */
static void offset_pauses(GArray *origins)
{
    double net = 0;
    double positive = 0;

    for (guint i = 0; i < origins->len; i++) {
        const struct psc_origin *origin = &g_array_index(origins, struct psc_origin, i);
        if (!origin->what.is_between)
            continue;
        net += origin->share;
        positive += fmax(0, origin->share);
    }
    for (guint i = 0; i < origins->len; i++) {
        struct psc_origin *origin = &g_array_index(origins, struct psc_origin, i);
        if (origin->what.is_between && origin->share > 0)
            origin->share *= fmax(0, net) / positive;
    }
}

/* In nanoseconds; the sum of those that are positive. */
static double group(const struct sides *sides, bool names_functions, GArray *origins)
{
    double sum = 0;

    for (guint i = 0; i < sides->count; i++) {
        const struct psc_excess *excess = sides->all[i];
        double net = net_of(sides, excess);
        struct psc_origin origin = {.what =
                                        names_functions ? name_function(sides, excess) : *excess,
                                    .share = net,
                                    .doubtful_share = sqrt(excess->variance)};
        origin.heaviest = origin.what.path.frames[0].line || net < 0 ? net : net / PSC_MILLION;
        psc_origins_add(origins, &origin, 1);
    }
    offset_pauses(origins);
    for (guint i = 0; i < origins->len; i++)
        sum += fmax(0, g_array_index(origins, struct psc_origin, i).share);
    return sum;
}

/* What is passed to the same site ends like the rest. */
static double share_of(const struct psc_delay *delay, guint pass)
{
    const struct psc_pass *onward = &g_array_index(delay->passes, struct psc_pass, pass);

    return onward->site == delay->site ? 0 : onward->ns / psc_delay_settled_ns(delay);
}

static double passed_share(const struct psc_delay *delay)
{
    double share = 0;

    for (guint i = 0; i < delay->passes->len; i++)
        share += share_of(delay, i);
    return share;
}

void psc_ranks_narrow(struct psc_rankset *ranks, const struct psc_rankset *others)
{
    g_autoptr(psc_rankset) outside = psc_rankset_create();

    psc_rankset_add_all(outside, ranks);
    psc_rankset_remove_all(outside, others);
    if (psc_rankset_overlaps(ranks, others))
        psc_rankset_remove_all(ranks, outside);
}

/* Against a side without samples, all of the other's functions would seem to be excess. */
static bool is_half_sampled(const struct sides *sides)
{
    double unknown = 0;
    double waiting = 0;
    double sampled = 0;

    for (guint i = 0; i < sides->count; i++) {
        const struct psc_excess *excess = sides->all[i];
        waiting += excess->waiting_ns;
        unknown += excess->activity == PSC_ACTIVITY_UNKNOWN ? -net_of(sides, excess) : 0;
        sampled += psc_excess_is_stack(excess) ? excess->path.ns : 0;
    }
    return sampled > 0 && unknown > waiting / 4;
}

/* The exact times say how much of the wait the late ranks' own work explains, and the samples how
 * that is divided. */
static GArray *direct_origins(const struct psc_delay *delay)
{
    g_autoptr(GArray) innermost = psc_origins_create();
    GArray *origins = psc_origins_create();
    g_autoptr(GHashTable) inclusive =
        g_hash_table_new_full(psc_place_hash, psc_place_equal, g_free, g_free);
    struct sides sides = {.waiting_weight = 1, .inclusive = inclusive};
    g_autofree gpointer *all = g_hash_table_get_keys_as_array(delay->excesses, &sides.count);

    sides.all = (struct psc_excess **)all;
    if (delay->sums[PSC_DELAY_SENT] > 0)
        sides.waiting_weight = delay->sums[PSC_DELAY_RECEIVED] / delay->sums[PSC_DELAY_SENT];
    else if (delay->sums[PSC_DELAY_RECEIVED] > 0)
        return origins;
    if (is_half_sampled(&sides))
        return origins;
    sum_up_functions(&sides);
    sides.excess_ns = group(&sides, false, innermost);
    double sum = group(&sides, true, origins);
    double kept = 0;
    g_autoptr(psc_rankset) late = psc_rankset_create();
    psc_front_collect(&delay->late, late);
    psc_origins_sort(origins);
    for (guint i = origins->len; i-- > 0;) {
        const struct psc_origin *origin = &g_array_index(origins, struct psc_origin, i);
        if (origin->share <= least_origin * sum || i >= MAX_ORIGINS ||
            (i > 0 && origin->share < origin->doubtful_share))
            g_array_remove_index(origins, i);
        else
            kept += origin->share;
    }
    /* Samples that account for little of the wait do not explain all of it. */
    kept = fmax(kept, psc_delay_settled_ns(delay) * (1 - passed_share(delay)) / 2);
    for (guint i = 0; i < origins->len; i++) {
        struct psc_origin *origin = &g_array_index(origins, struct psc_origin, i);
        origin->direct_share = origin->share / kept;
        origin->share = origin->heaviest = origin->direct_share * (1 - passed_share(delay));
        origin->doubtful_share *= (1 - passed_share(delay)) / kept;
        /* A rank that was late only now and then has run the function too. */
        psc_ranks_narrow(origin->what.ranks, late);
    }
    return origins;
}

static void add_mass(GHashTable *masses, const struct psc_delay *delay, double mass)
{
    if (!g_hash_table_contains(masses, delay))
        g_hash_table_insert(masses, (gpointer)delay, g_new0(double, 1));
    *(double *)g_hash_table_lookup(masses, delay) += mass;
}

static GHashTable *create_masses(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

/* Moves the blame one step along the chains, and adds to `reached` where it has been. */
static GHashTable *hop(const struct psc_summary *summary, GHashTable *masses, GHashTable *reached,
                       double least, double *circling)
{
    GHashTable *next = create_masses();
    GHashTableIter iterator;
    gpointer key;
    gpointer value;

    g_hash_table_iter_init(&iterator, masses);
    while (g_hash_table_iter_next(&iterator, &key, &value)) {
        const struct psc_delay *delay = key;
        double mass = *(double *)value;
        if (mass < least) {
            *circling += g_hash_table_contains(reached, delay) ? mass : 0;
            continue;
        }
        add_mass(reached, delay, mass);
        mass /= psc_delay_settled_ns(delay);
        for (guint i = 0; i < delay->passes->len; i++) {
            struct psc_pass pass = g_array_index(delay->passes, struct psc_pass, i);
            const struct psc_delay *onward = g_hash_table_lookup(summary->delays, &pass.site);
            if (onward && onward != delay)
                add_mass(next, onward, mass * pass.ns);
        }
    }
    g_hash_table_unref(masses);
    return next;
}

static GArray *follow(const struct psc_summary *summary, const struct psc_delay *delay,
                      GHashTable *direct)
{
    g_autoptr(GHashTable) masses = create_masses();
    g_autoptr(GHashTable) reached = create_masses();
    GArray *origins = psc_origins_create();
    GHashTableIter iterator;
    gpointer source;
    gpointer mass;

    add_mass(masses, delay, 1);
    double circling = 0;
    for (int hops = 0; g_hash_table_size(masses); hops++)
        masses =
            hop(summary, masses, reached, hops < MAX_HOPS ? least_origin / 4 : INFINITY, &circling);
    g_hash_table_iter_init(&iterator, reached);
    while (g_hash_table_iter_next(&iterator, &source, &mass)) {
        const GArray *own = g_hash_table_lookup(direct, source);
        /* What is still going round will end like the rest. */
        double weight = *(double *)mass / fmax(1 - circling, 1e-6);
        for (guint i = 0; i < own->len; i++) {
            struct psc_origin origin = g_array_index(own, struct psc_origin, i);
            origin.direct_share *= source == delay ? 1 / weight : 0;
            psc_origins_add(origins, &origin, weight);
        }
    }
    psc_origins_sort(origins);
    return origins;
}

GHashTable *psc_origins_trace(const struct psc_summary *summary)
{
    g_autoptr(GHashTable) direct =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    GHashTable *all = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    GHashTableIter iterator;
    gpointer delay;

    for (g_hash_table_iter_init(&iterator, summary->delays);
         g_hash_table_iter_next(&iterator, &delay, NULL);)
        g_hash_table_insert(direct, delay, direct_origins(delay));
    for (g_hash_table_iter_init(&iterator, summary->delays);
         g_hash_table_iter_next(&iterator, &delay, NULL);)
        g_hash_table_insert(all, delay, follow(summary, delay, direct));
    return all;
}

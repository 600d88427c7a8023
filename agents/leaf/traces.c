#include "agents/leaf/traces.h"

#include "common/hash.h"

enum {
    MAX_DEPTH = 48,
    MAX_INLINED = 32,
    MAX_DEEP_TRACES = 1 << 16, /* further ones keep only their first frame */
    MAX_TRACES = 1 << 17,      /* and then none */
};

struct psc_traces {
    struct psc_places *places;
    GHashTable *all;
};

static guint hash_trace(gconstpointer key)
{
    const struct psc_trace *trace = key;
    uint64_t hash = trace->activity;

    for (uint32_t i = 0; i < trace->depth; i++)
        hash = psc_hash(hash, trace->frames[i].offset);
    return (guint)hash;
}

static gboolean traces_equal(gconstpointer left, gconstpointer right)
{
    const struct psc_trace *a = left;
    const struct psc_trace *b = right;

    return a->activity == b->activity && a->depth == b->depth &&
           memcmp(a->frames, b->frames, a->depth * sizeof *a->frames) == 0;
}

static void destroy_trace(gpointer trace)
{
    g_free(((struct psc_trace *)trace)->path);
    g_free(trace);
}

struct psc_traces *psc_traces_create(struct psc_places *places)
{
    struct psc_traces *traces = g_new(struct psc_traces, 1);

    *traces = (struct psc_traces){
        places, g_hash_table_new_full(hash_trace, traces_equal, destroy_trace, NULL)};
    return traces;
}

void psc_traces_destroy(struct psc_traces *traces)
{
    if (traces)
        g_hash_table_unref(traces->all);
    g_free(traces);
}

/* A loop that reads a runtime's clock is the program's own work. */
static bool is_clock(const struct psc_traces *traces, const struct psc_owned_frame *entry)
{
    const char *name = psc_symbols_locate(psc_places_symbols(traces->places), entry->frame.module,
                                          entry->frame.offset, NULL)
                           .function;

    return name && strcasestr(name, "wtime");
}

/* Skips the libraries that the program has called, and returns where its own frames begin. */
static size_t skip_libraries(const struct psc_traces *traces, const struct psc_owned_frame *stack,
                             size_t depth, enum psc_activity *activity)
{
    size_t first = 0;

    /* MPI has libraries of its own, which look like the program's. */
    for (size_t i = 0; i < depth; i++)
        if (stack[i].owner == PSC_OWNER_MPI)
            first = i;
    *activity = depth ? PSC_ACTIVITY_COMPUTING : PSC_ACTIVITY_UNKNOWN;
    const struct psc_owned_frame *entry = NULL;
    for (; first < depth && stack[first].owner != PSC_OWNER_PROGRAM; first++) {
        if (stack[first].owner == PSC_OWNER_MPI || stack[first].owner == PSC_OWNER_OPENMP)
            entry = &stack[first];
        else if (stack[first].owner == PSC_OWNER_MONITOR && !entry)
            *activity = PSC_ACTIVITY_UNKNOWN;
    }
    if (entry && !is_clock(traces, entry))
        *activity = entry->owner == PSC_OWNER_MPI ? PSC_ACTIVITY_IN_MPI : PSC_ACTIVITY_IN_OPENMP;
    return first;
}

struct psc_trace *psc_traces_find(struct psc_traces *traces, struct psc_space *space,
                                  const struct psc_stack_sample *sample)
{
    struct psc_owned_frame stack[MAX_DEPTH];
    struct psc_trace trace = {0};
    size_t depth = sample ? psc_space_unwind(space, sample, stack, MAX_DEPTH) : 0;
    size_t first = skip_libraries(traces, stack, depth, &trace.activity);

    /* The last frame of a whole stack is the executable's entry, below the C library. */
    for (size_t i = first;
         i < depth && trace.depth < PSC_PATH_FRAMES && stack[i].owner <= PSC_OWNER_SYSTEM; i++)
        if (stack[i].owner == PSC_OWNER_PROGRAM &&
            (i == first || i + 1 < depth || stack[i - 1].owner == PSC_OWNER_PROGRAM))
            trace.frames[trace.depth++] = stack[i].frame;
    struct psc_trace *known = g_hash_table_lookup(traces->all, &trace);
    if (!known && g_hash_table_size(traces->all) >= MAX_DEEP_TRACES) {
        trace.depth = trace.depth && g_hash_table_size(traces->all) < MAX_TRACES;
        known = g_hash_table_lookup(traces->all, &trace);
    }
    if (known)
        return known;
    trace.is_atomic = first == 0 && trace.depth &&
                      psc_symbols_is_atomic(psc_places_symbols(traces->places),
                                            trace.frames[0].module, trace.frames[0].offset - 1);
    known = g_memdup2(&trace, sizeof trace);
    g_hash_table_add(traces->all, known);
    return known;
}

/* Helpers that were inlined from other files count as part of their caller. */
static void add_frames(const struct psc_traces *traces, struct psc_frame frame,
                       struct psc_path *path)
{
    struct psc_place places[MAX_INLINED];
    size_t count = psc_places_frames(traces->places, frame, places, MAX_INLINED);
    size_t first = psc_first_own_frame(places, count);

    if (!places[first].function)
        places[first].offset = psc_symbols_function_start(psc_places_symbols(traces->places),
                                                          frame.module, frame.offset - 1);
    while (first < count && path->depth < PSC_PATH_FRAMES)
        path->frames[path->depth++] = places[first++];
}

const struct psc_path *psc_traces_path(struct psc_traces *traces, struct psc_trace *trace)
{
    if (trace->path)
        return trace->path;
    trace->path = g_new0(struct psc_path, 1);
    for (uint32_t i = 0; i < trace->depth && trace->path->depth < PSC_PATH_FRAMES; i++)
        add_frames(traces, trace->frames[i], trace->path);
    return trace->path;
}

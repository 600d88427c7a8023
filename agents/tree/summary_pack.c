#include "agents/tree/arena.h"
#include "agents/tree/summary_wire.h"

Psc__Place *psc_wire_pack_place(const struct psc_place *place, GPtrArray *arena)
{
    Psc__Place *message = psc_arena_message(arena, &psc__place__descriptor);

    message->call = (char *)place->call;
    message->function = (char *)place->function;
    message->file = (char *)place->file;
    message->module = (char *)place->module;
    message->offset = place->offset;
    message->line = place->line;
    return message;
}

Psc__Path *psc_wire_pack_path(const struct psc_path *path, GPtrArray *arena)
{
    Psc__Path *message = psc_arena_message(arena, &psc__path__descriptor);

    message->ns = path->ns;
    message->frames = psc_arena_list(arena, path->depth);
    for (; message->n_frames < path->depth; message->n_frames++)
        message->frames[message->n_frames] =
            psc_wire_pack_place(&path->frames[message->n_frames], arena);
    return message;
}

static Psc__Path **pack_paths(const GArray *paths, size_t *count, GPtrArray *arena)
{
    Psc__Path **messages = psc_arena_list(arena, paths->len);

    for (*count = 0; *count < paths->len; ++*count)
        messages[*count] =
            psc_wire_pack_path(&g_array_index(paths, struct psc_path, *count), arena);
    return messages;
}

static Psc__Phase *pack_phase(struct psc_merged_phase *phase, GPtrArray *arena)
{
    Psc__Phase *message = psc_arena_message(arena, &psc__phase__descriptor);

    message->name = (char *)phase->name;
    message->kind = phase->kind;
    message->sums = phase->sums;
    message->n_sums = PSC_PHASE_SUMS;
    message->maxima = phase->maxima;
    message->n_maxima = PSC_PHASE_MAXIMA;
    return message;
}

static void pack_clusters(const struct psc_merged_finding *finding, Psc__Finding *into,
                          GPtrArray *arena)
{
    into->clusters = psc_arena_list(arena, PSC_SEVERITY_BUCKETS);
    for (uint32_t bucket = 0; bucket < PSC_SEVERITY_BUCKETS; bucket++) {
        const struct psc_merged_cluster *cluster = &finding->clusters[bucket];
        if (!cluster->ranks)
            continue;
        Psc__Cluster *message = psc_arena_message(arena, &psc__cluster__descriptor);
        message->bucket = bucket;
        message->ranks = psc_arena_ranks(arena, cluster->ranks);
        message->ns = cluster->ns;
        message->severity_sum = cluster->severity_sum;
        message->severity_min = cluster->severity_min;
        message->severity_max = cluster->severity_max;
        into->clusters[into->n_clusters++] = message;
    }
}

static void pack_causes(const struct psc_merged_finding *finding, Psc__Finding *into,
                        GPtrArray *arena)
{
    into->causes = psc_arena_list(arena, PSC_CAUSE_BUCKETS);
    for (uint32_t bucket = 0; bucket < PSC_CAUSE_BUCKETS; bucket++) {
        if (!finding->causes[bucket].ranks)
            continue;
        Psc__Cause *message = psc_arena_message(arena, &psc__cause__descriptor);
        message->bucket = bucket;
        message->ranks = psc_arena_ranks(arena, finding->causes[bucket].ranks);
        message->ns = finding->causes[bucket].ns;
        into->causes[into->n_causes++] = message;
    }
}

static Psc__Finding *pack_finding(struct psc_merged_finding *finding, GPtrArray *arena)
{
    Psc__Finding *message = psc_arena_message(arena, &psc__finding__descriptor);

    message->key = (char *)finding->key.property->key;
    message->extent = finding->key.extent;
    message->place = psc_wire_pack_place(&finding->key.place, arena);
    message->refined = finding->key.refined;
    message->only_rank = finding->key.only_rank;
    message->confidence_sum = finding->confidence_sum;
    message->evidence = finding->evidence.value;
    message->n_evidence = PSC_METRIC_COUNT;
    pack_clusters(finding, message, arena);
    pack_causes(finding, message, arena);
    message->parts = pack_paths(finding->parts, &message->n_parts, arena);
    message->stacks = pack_paths(finding->stacks, &message->n_stacks, arena);
    message->threads = psc_arena_ranks(arena, finding->threads);
    message->late_threads = psc_arena_ranks(arena, finding->late_threads);
    message->course = finding->course;
    message->n_course = PSC_COURSE_BINS;
    message->phase = (char *)finding->phase;
    return message;
}

static Psc__CallTotal *pack_call(const struct psc_merged_call *call, GPtrArray *arena)
{
    Psc__CallTotal *message = psc_arena_message(arena, &psc__call_total__descriptor);

    message->place = psc_wire_pack_place(&call->place, arena);
    message->unclassified_ns = call->unclassified_ns;
    message->stack_samples = call->stack_samples;
    message->threads = (void *)call->threads->data;
    message->n_threads = call->threads->len;
    message->sizes = (void *)call->sizes->data;
    message->n_sizes = call->sizes->len;
    return message;
}

static Psc__Step *pack_step(GPtrArray *const *lists, GPtrArray *arena)
{
    Psc__Step *message = psc_arena_message(arena, &psc__step__descriptor);

    message->candidates = (char **)lists[PSC_STEP_CANDIDATES]->pdata;
    message->n_candidates = lists[PSC_STEP_CANDIDATES]->len;
    message->requests = (char **)lists[PSC_STEP_REQUESTS]->pdata;
    message->n_requests = lists[PSC_STEP_REQUESTS]->len;
    message->proven = (char **)lists[PSC_STEP_PROVEN]->pdata;
    message->n_proven = lists[PSC_STEP_PROVEN]->len;
    return message;
}

Psc__Summary *psc_summary_pack(const struct psc_summary *summary, GPtrArray *arena)
{
    Psc__Summary *message = psc_arena_message(arena, &psc__summary__descriptor);
    GHashTableIter iterator;
    gpointer entry;

    message->ranks = psc_arena_ranks(arena, summary->ranks[PSC_RANKS_SEEN]);
    message->final_ranks = psc_arena_ranks(arena, summary->ranks[PSC_RANKS_FINAL]);
    message->unfinalized_ranks = psc_arena_ranks(arena, summary->ranks[PSC_RANKS_UNFINALIZED]);
    message->lost_ranks = psc_arena_ranks(arena, summary->ranks[PSC_RANKS_LOST]);
    message->totals = (double *)summary->totals;
    message->n_totals = PSC_TOTALS;
    message->quiet_ns = summary->quiet_ns;
    message->threads = summary->threads;
    message->remarks = (char **)summary->remarks->pdata;
    message->n_remarks = summary->remarks->len;

    message->findings = psc_arena_list(arena, g_hash_table_size(summary->findings));
    g_hash_table_iter_init(&iterator, summary->findings);
    while (g_hash_table_iter_next(&iterator, &entry, NULL))
        message->findings[message->n_findings++] = pack_finding(entry, arena);

    message->calls = psc_arena_list(arena, g_hash_table_size(summary->calls));
    g_hash_table_iter_init(&iterator, summary->calls);
    while (g_hash_table_iter_next(&iterator, &entry, NULL))
        message->calls[message->n_calls++] = pack_call(entry, arena);

    psc_wire_pack_delays(summary, message, arena);
    message->phases = psc_arena_list(arena, summary->phases->len);
    for (; message->n_phases < summary->phases->len; message->n_phases++)
        message->phases[message->n_phases] = pack_phase(
            &g_array_index(summary->phases, struct psc_merged_phase, message->n_phases), arena);

    message->steps = psc_arena_list(arena, summary->steps->len / PSC_STEP_LISTS);
    for (guint i = 0; i < summary->steps->len; i += PSC_STEP_LISTS)
        message->steps[message->n_steps++] =
            pack_step((GPtrArray **)&summary->steps->pdata[i], arena);
    return message;
}

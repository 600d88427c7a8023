#include "agents/tree/summary_wire.h"

#include <math.h>

struct psc_place psc_wire_read_place(const Psc__Place *message)
{
    return (struct psc_place){.call = psc_intern(message->call),
                              .function = psc_intern(message->function),
                              .file = psc_intern(message->file),
                              .module = psc_intern(message->module),
                              .offset = message->offset,
                              .line = message->line};
}

double psc_wire_sane(double sum)
{
    return sum > 0 ? fmin(sum, 1e30) : 0;
}

static void add_sums(GArray *sums, const double *values, size_t count)
{
    for (size_t i = count; i-- > 0;)
        psc_sums_add(sums, i, &(double){psc_wire_sane(values[i])}, 1);
}

void psc_wire_add_ranks(struct psc_rankset *ranks, ProtobufCBinaryData encoded, int limit)
{
    g_autoptr(psc_rankset) decoded = psc_rankset_create();

    psc_rankset_add_encoded(decoded, encoded.data, encoded.len);
    if (psc_rankset_last(decoded) < limit)
        psc_rankset_add_all(ranks, decoded);
}

struct psc_path psc_wire_read_path(const Psc__Path *message)
{
    struct psc_path path = {.depth = MIN(message->n_frames, PSC_PATH_FRAMES),
                            .ns = psc_wire_sane(message->ns)};

    for (size_t frame = 0; frame < path.depth; frame++)
        path.frames[frame] = psc_wire_read_place(message->frames[frame]);
    return path;
}

static void add_paths(GArray *paths, Psc__Path *const *messages, size_t count)
{
    guint next = 0;

    for (size_t i = 0; i < count; i++) {
        struct psc_path path = psc_wire_read_path(messages[i]);
        psc_paths_add_near(paths, &path, &next);
    }
}

static void add_phase(struct psc_summary *summary, const Psc__Phase *message)
{
    struct psc_merged_phase phase = {.name = psc_intern(message->name), .kind = message->kind};

    for (size_t i = 0; i < MIN(message->n_sums, PSC_PHASE_SUMS); i++)
        phase.sums[i] = psc_wire_sane(message->sums[i]);
    for (size_t i = 0; i < MIN(message->n_maxima, PSC_PHASE_MAXIMA); i++)
        phase.maxima[i] = psc_wire_sane(message->maxima[i]);
    if (phase.name && message->kind < PSC_PHASE_KINDS)
        psc_summary_add_phase(summary, &phase);
}

static void add_finding(struct psc_summary *summary, const Psc__Finding *message)
{
    struct psc_finding_key key = {psc_property_find(message->key), message->extent,
                                  psc_wire_read_place(message->place), message->refined,
                                  message->only_rank};
    struct psc_merged_finding *finding = key.property && message->extent <= PSC_EXTENT_RUN
                                             ? psc_summary_finding(summary, &key)
                                             : NULL;

    if (!finding)
        return;
    finding->confidence_sum += psc_wire_sane(message->confidence_sum);
    for (size_t i = 0; i < MIN(message->n_evidence, PSC_METRIC_COUNT); i++)
        finding->evidence.value[i] += psc_wire_sane(message->evidence[i]);
    for (size_t i = 0; i < message->n_clusters; i++) {
        const Psc__Cluster *cluster = message->clusters[i];
        struct psc_merged_cluster part = {
            NULL, psc_wire_sane(cluster->ns), psc_wire_sane(cluster->severity_sum),
            psc_wire_sane(cluster->severity_min), psc_wire_sane(cluster->severity_max)};
        if (cluster->bucket < PSC_SEVERITY_BUCKETS)
            psc_wire_add_ranks(psc_cluster_add(&finding->clusters[cluster->bucket], &part),
                               cluster->ranks, summary->job_size);
    }
    for (size_t i = 0; i < message->n_causes; i++) {
        const Psc__Cause *cause = message->causes[i];
        if (cause->bucket < PSC_CAUSE_BUCKETS)
            psc_wire_add_ranks(
                psc_cause_add(&finding->causes[cause->bucket], psc_wire_sane(cause->ns)),
                cause->ranks, summary->job_size);
    }
    add_paths(finding->parts, message->parts, message->n_parts);
    add_paths(finding->stacks, message->stacks, message->n_stacks);
    psc_wire_add_ranks(finding->threads, message->threads, PSC_MAX_TEAM);
    psc_wire_add_ranks(finding->late_threads, message->late_threads, PSC_MAX_TEAM);
    for (size_t i = 0; i < MIN(message->n_course, PSC_COURSE_BINS); i++)
        finding->course[i] += psc_wire_sane(message->course[i]);
    psc_finding_add_phase(finding, psc_intern(message->phase));
}

static void add_call(struct psc_summary *summary, const Psc__CallTotal *message)
{
    struct psc_place place = psc_wire_read_place(message->place);
    struct psc_merged_call *call = psc_summary_call(summary, &place);
    size_t rows = MIN(message->n_threads / PSC_THREAD_COLUMNS, PSC_MAX_THREAD_ROWS);

    if (!call)
        return;
    call->unclassified_ns += psc_wire_sane(message->unclassified_ns);
    call->stack_samples += psc_wire_sane(message->stack_samples);
    add_sums(call->threads, message->threads, rows * PSC_THREAD_COLUMNS);
    if (message->n_sizes == (size_t)2 * PSC_SIZE_CLASSES)
        add_sums(call->sizes, message->sizes, message->n_sizes);
}

static void add_texts(struct psc_summary *summary, size_t step, enum psc_step_list list,
                      char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        psc_summary_add_step_text(summary, step, list, psc_intern(texts[i]));
}

void psc_summary_add(struct psc_summary *summary, const Psc__Summary *message)
{
    psc_wire_add_ranks(summary->ranks[PSC_RANKS_SEEN], message->ranks, summary->job_size);
    psc_wire_add_ranks(summary->ranks[PSC_RANKS_FINAL], message->final_ranks, summary->job_size);
    psc_wire_add_ranks(summary->ranks[PSC_RANKS_UNFINALIZED], message->unfinalized_ranks,
                       summary->job_size);
    psc_wire_add_ranks(summary->ranks[PSC_RANKS_LOST], message->lost_ranks, summary->job_size);
    for (size_t i = 0; i < MIN(message->n_totals, PSC_TOTALS); i++)
        summary->totals[i] += psc_wire_sane(message->totals[i]);
    summary->quiet_ns = fmin(summary->quiet_ns, message->quiet_ns);
    summary->threads = MAX(summary->threads, MIN(message->threads, PSC_MAX_TEAM));
    for (size_t i = 0; i < message->n_remarks; i++)
        psc_summary_remark(summary, "%s", message->remarks[i]);
    for (size_t i = 0; i < message->n_findings; i++)
        add_finding(summary, message->findings[i]);
    psc_wire_add_delays(summary, message);
    for (size_t i = 0; i < message->n_phases; i++)
        add_phase(summary, message->phases[i]);
    for (size_t i = 0; i < message->n_calls; i++)
        add_call(summary, message->calls[i]);
    for (size_t i = 0; i < message->n_steps; i++) {
        const Psc__Step *step = message->steps[i];
        add_texts(summary, i, PSC_STEP_CANDIDATES, step->candidates, step->n_candidates);
        add_texts(summary, i, PSC_STEP_REQUESTS, step->requests, step->n_requests);
        add_texts(summary, i, PSC_STEP_PROVEN, step->proven, step->n_proven);
    }
}

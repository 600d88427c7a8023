#include "report/fields.h"

#include "report/classes.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

/* RECORD is the struct of the table at hand. */
#define NAMED(label, member, kind)                                                                 \
    .name = (label), .offset = offsetof(struct RECORD, member), .type = PSC_FIELD_##kind
#define FIELD(member, kind) NAMED(#member, member, kind)

/* clang-format off */
#define PLACE(position_in_periscope)                                                               \
    {NAMED("call", place.call, TEXT)},                                                             \
    {NAMED("function", place.function, TEXT)},                                                     \
    {NAMED("file", place.file, TEXT), .in_periscope = (position_in_periscope)},                    \
    {NAMED("line", place.line, LINE), .in_periscope = (position_in_periscope)},                    \
    {NAMED("module", place.module, TEXT)},                                                         \
    {NAMED("offset", place.offset, OFFSET)}
/* clang-format on */

#define RECORD psc_run
const struct psc_field psc_run_fields[] = {
    {FIELD(complete, FLAG)},
    {FIELD(exit_status, INT)},
    {FIELD(ranks, INT), .in_periscope = true},
    {FIELD(threads, INT), .in_periscope = true},
    {FIELD(hosts, INT)},
    {FIELD(jobs, INT)},
    {FIELD(wall_seconds, REAL)},
    {FIELD(iterations, COUNT)},
    {FIELD(mpi_percent, REAL)},
    {FIELD(threshold, REAL)},
    {FIELD(leaf_agents, INT)},
    {FIELD(high_level_agents, INT)},
    {FIELD(tree_levels, INT)},
    {FIELD(date, TEXT), .in_periscope = true},
    {FIELD(time, TEXT), .in_periscope = true},
    {FIELD(directory, TEXT), .in_periscope = true},
    {FIELD(command, TEXT)},
    {FIELD(strategy, TEXT)},
    {FIELD(phase, TEXT)},
    {FIELD(lost_ranks, RANKS)},
    {FIELD(notes, TEXTS), .item = "note"},
    {0},
};
#undef RECORD

#define RECORD psc_efficiency
const struct psc_field psc_efficiency_fields[] = {
    {FIELD(parallel, REAL)},          {FIELD(load_balance, REAL)},
    {FIELD(communication, REAL)},     {FIELD(mpi_parallel, REAL)},
    {FIELD(mpi_load_balance, REAL)},  {FIELD(mpi_communication, REAL)},
    {FIELD(omp_parallel, REAL)},      {FIELD(omp_load_balance, REAL)},
    {FIELD(omp_communication, REAL)}, {0},
};
#undef RECORD

#define RECORD psc_phase
const struct psc_field psc_phase_fields[] = {
    {FIELD(name, TEXT)},
    {FIELD(kind, TEXT)},
    {FIELD(job, INT)},
    {FIELD(iterations, COUNT)},
    {FIELD(seconds, REAL)},
    {FIELD(efficiency, STRUCT), .items = psc_efficiency_fields},
    {0},
};
#undef RECORD

/* For a place that stands alone, as in a stack. */
struct bare_place {
    struct psc_place place;
};

#define RECORD bare_place
static const struct psc_field place_fields[] = {
    PLACE(false),
    {0},
};
#undef RECORD

#define RECORD psc_cluster
static const struct psc_field cluster_fields[] = {
    {FIELD(min_severity, REAL)}, {FIELD(severity, REAL)}, {FIELD(max_severity, REAL)},
    {FIELD(seconds, REAL)},      {FIELD(ranks, RANKS)},   {0},
};
#undef RECORD

#define RECORD psc_cause
const struct psc_field psc_cause_fields[] = {
    {FIELD(share, REAL)},
    {FIELD(seconds, REAL)},
    {FIELD(ranks, RANKS)},
    {FIELD(threads, RANKS)},
    {FIELD(activity, ACTIVITY)},
    PLACE(false),
    {FIELD(after, STRUCT), .items = place_fields, .empty_is_unknown = true},
    {FIELD(stack, LIST), .item = "caller", .items = place_fields, .empty_is_unknown = true},
    {0},
};
#undef RECORD

#define RECORD psc_figure
static const struct psc_field figure_fields[] = {
    {FIELD(name, TEXT)},
    {FIELD(value, REAL)},
    {0},
};
#undef RECORD

#define RECORD psc_part
static const struct psc_field part_fields[] = {
    PLACE(false),
    {FIELD(share, REAL)},
    {FIELD(key, TEXT)},
    {0},
};
#undef RECORD

static void *add_cause(void *finding)
{
    return psc_finding_add_cause(finding);
}

#define RECORD psc_finding
const struct psc_field psc_finding_fields[] = {
    {FIELD(key, TEXT)},
    {FIELD(id, TEXT), .in_periscope = true},
    {FIELD(name, TEXT), .in_periscope = true},
    {FIELD(severity, REAL), .in_periscope = true},
    {FIELD(confidence, REAL), .in_periscope = true},
    {NAMED("basis", inferred, BASIS)},
    {FIELD(seconds, REAL)},
    {FIELD(gain_seconds, REAL)},
    {FIELD(balanced_gain_seconds, REAL), .is_appended = true},
    {FIELD(phase, TEXT), .is_appended = true},
    {FIELD(from_seconds, REAL), .is_appended = true},
    {FIELD(until_seconds, REAL), .is_appended = true},
    {FIELD(growth, REAL), .is_appended = true},
    {FIELD(job, INT)},
    {FIELD(refined, FLAG)},
    {FIELD(extent, EXTENT)},
    PLACE(true),
    {FIELD(ranks, RANKS), .in_periscope = true},
    {FIELD(threads, RANKS), .is_appended = true},
    {FIELD(clusters, LIST), .item = "cluster", .items = cluster_fields},
    {FIELD(causes, LIST), .item = "cause", .items = psc_cause_fields, .add_item = add_cause},
    {FIELD(evidence, FIGURES), .item = "figure", .items = figure_fields},
    {FIELD(parts, LIST), .item = "part", .items = part_fields},
    {FIELD(stack, LIST), .item = "caller", .items = place_fields, .empty_is_unknown = true},
    {FIELD(stack_share, REAL)},
    {FIELD(advice, TEXT)},
    {0},
};
#undef RECORD

#define RECORD psc_trait
static const struct psc_field trait_fields[] = {
    {FIELD(key, TEXT)},
    {FIELD(name, TEXT)},
    {FIELD(severity, REAL)},
    {FIELD(share, REAL)},
    {FIELD(refined, FLAG)},
    {FIELD(extent, EXTENT)},
    PLACE(false),
    {0},
};
#undef RECORD

#define RECORD psc_class
const struct psc_field psc_class_fields[] = {
    {FIELD(job, INT)},
    {FIELD(ranks, RANKS)},
    {NAMED("findings", traits, LIST), .items = trait_fields},
    {0},
};
#undef RECORD

#define RECORD psc_size_class
static const struct psc_field size_fields[] = {
    {FIELD(min_bytes, COUNT)},
    {FIELD(count, COUNT)},
    {FIELD(seconds, REAL)},
    {0},
};
#undef RECORD

#define RECORD psc_thread_total
static const struct psc_field thread_fields[] = {
    {FIELD(thread, INT)}, {FIELD(count, COUNT)}, {FIELD(bytes, COUNT)}, {FIELD(seconds, REAL)}, {0},
};
#undef RECORD

#define RECORD psc_call_total
const struct psc_field psc_call_fields[] = {
    PLACE(false),
    {FIELD(job, INT)},
    {FIELD(count, COUNT)},
    {FIELD(bytes, COUNT)},
    {FIELD(seconds, REAL)},
    {FIELD(unclassified_seconds, REAL)},
    {FIELD(stack_samples, COUNT)},
    {NAMED("size_histogram", sizes, LIST), .item = "size", .items = size_fields,
     .empty_is_unknown = true},
    {FIELD(threads, LIST), .item = "thread", .items = thread_fields},
    {0},
};
#undef RECORD

#define RECORD psc_experiment
const struct psc_field psc_experiment_fields[] = {
    {NAMED("experiment", number, INT)},
    {FIELD(job, INT)},
    {FIELD(candidates, TEXTS), .item = "candidate"},
    {FIELD(requests, TEXTS), .item = "request"},
    {FIELD(proven, TEXTS), .item = "proven"},
    {0},
};
#undef RECORD

const struct psc_field *psc_field_find(const struct psc_field *fields, const char *name)
{
    for (const struct psc_field *field = fields; field->name; field++)
        if (strcmp(field->name, name) == 0)
            return field;
    return NULL;
}

void *psc_list_item(GArray *list, guint index)
{
    return list->data + (size_t)index * g_array_get_element_size(list);
}

void *psc_list_grow(GArray *list, const struct psc_field *items)
{
    g_array_set_size(list, list->len + 1); /* the model's arrays fill with zeros */
    void *record = psc_list_item(list, list->len - 1);

    for (const struct psc_field *field = items; field->name; field++) {
        if (field->type == PSC_FIELD_INT)
            PSC_FIELD(int, field, record) = -1;
        else if (field->type == PSC_FIELD_COUNT)
            PSC_FIELD(int64_t, field, record) = -1;
        else if (field->type == PSC_FIELD_REAL)
            PSC_FIELD(double, field, record) = NAN;
        else if (field->type == PSC_FIELD_RANKS)
            PSC_FIELD(struct psc_rankset *, field, record) = psc_rankset_create();
    }
    return record;
}

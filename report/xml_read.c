/* Fills a report from its XML tree. */
#include "report/xml.h"

#include "common/error.h"
#include "report/periscope.h"
#include "report/scalar.h"
#include "report/xml_format.h"
#include "report/xml_tree.h"

#include <inttypes.h>
#include <string.h>

/* A few bytes can name a set that takes megabytes: one bit per rank from its first to its last. */
static const int64_t max_spanned_ranks = INT64_C(1) << 32;

enum {
    /* They have to be sorted, which at worst takes time in the square of their number. */
    MAX_PERISCOPE_PROPERTIES = 1 << 15,
};

struct reader {
    const char *path;
    GError **error;
    struct psc_report *report;
    bool is_ours;
    int64_t spanned_ranks;
};

/* A value in the Periscope part, and the field that it fills. */
struct mapping {
    const char *name, *field;
    bool required;
};

static const struct mapping header_elements[] = {
    {"date", "date", false},          {"time", "time", false},     {"numProcs", "ranks", true},
    {"numThreads", "threads", false}, {"dir", "directory", false}, {0},
};
static const struct mapping property_attributes[] = {{"ID", "id", false}, {0}};
static const struct mapping property_elements[] = {{"name", "name", true},
                                                   {"severity", "severity", true},
                                                   {"confidence", "confidence", true},
                                                   {0}};
static const struct mapping context_attributes[] = {
    {"FileName", "file", false}, {"RFL", "line", false}, {0}};

/* Says where the error, which is set, arose. Returns false. */
static bool locate(struct reader *reader, const struct psc_node *node)
{
    g_prefix_error(reader->error, "%s:%d: %s: ", reader->path, node->line, node->name);
    return false;
}

static bool refuse(struct reader *reader, const struct psc_node *node, const char *reason)
{
    psc_fail(reader->error, "%s", reason);
    return locate(reader, node);
}

/* The node of this name among the parent's children or attributes, which must have just one. */
static bool find_one(struct reader *reader, const struct psc_node *parent,
                     const struct psc_node *nodes, enum psc_space space, const char *name,
                     const struct psc_node **found)
{
    *found = psc_node_find(nodes, space, name);
    if (!*found) {
        psc_fail(reader->error, "%s is missing", name);
        return locate(reader, parent);
    }
    const struct psc_node *second = psc_node_find((*found)->next, space, name);
    return !second || refuse(reader, second, "appears twice");
}

static bool account_ranks(struct reader *reader, const struct psc_node *node,
                          const struct psc_rankset *ranks)
{
    reader->spanned_ranks += psc_rankset_last(ranks) - psc_rankset_next(ranks, -1);
    if (reader->spanned_ranks <= max_spanned_ranks)
        return true;
    psc_fail(reader->error, "the rank sets together span more than the limit of %" PRId64 " ranks",
             max_spanned_ranks);
    return locate(reader, node);
}

static bool read_ranks(struct reader *reader, const struct psc_node *node, struct psc_rankset *set)
{
    g_autoptr(psc_rankset) ranks = psc_rankset_parse(node->text, reader->error);

    if (!ranks)
        return locate(reader, node);
    psc_rankset_add_all(set, ranks);
    return account_ranks(reader, node, ranks);
}

static const char *read_text(const struct reader *reader, const struct psc_node *node)
{
    g_autofree char *plain = reader->is_ours ? psc_xml_unescape(node->text) : NULL;

    return psc_intern(plain ? plain : node->text);
}

static bool read_record(struct reader *reader, const struct psc_node *element,
                        const struct psc_field *fields, void *record);

static bool read_field(struct reader *reader, const struct psc_node *node,
                       const struct psc_field *field, void *record)
{
    if (field->type == PSC_FIELD_STRUCT)
        return read_record(reader, node, field->items, &PSC_FIELD(char, field, record));
    if (field->add_item)
        return read_record(reader, node, field->items, field->add_item(record));
    if (field->items)
        return read_record(reader, node, field->items,
                           psc_list_grow(PSC_FIELD(GArray *, field, record), field->items));
    if (!node->text)
        return refuse(reader, node, "holds an element where a value belongs");
    if (psc_field_is_scalar(field))
        return psc_scalar_parse(field, record, node->text, reader->error) || locate(reader, node);
    if (field->type == PSC_FIELD_RANKS)
        return read_ranks(reader, node, PSC_FIELD(struct psc_rankset *, field, record));
    const char *text = read_text(reader, node);
    if (field->type == PSC_FIELD_TEXT)
        PSC_FIELD(const char *, field, record) = text;
    else
        g_ptr_array_add(PSC_FIELD(GPtrArray *, field, record), (gpointer)(text ? text : ""));
    return true;
}

static const struct psc_field *match_field(const struct psc_field *fields,
                                           const struct psc_node *node, bool is_attribute)
{
    if (node->space != (is_attribute ? PSC_SPACE_PLAIN : PSC_SPACE_OURS))
        return NULL;
    for (const struct psc_field *field = fields; field->name; field++)
        if (!field->in_periscope && psc_field_is_scalar(field) == is_attribute &&
            strcmp(node->name, field->item ? field->item : field->name) == 0)
            return field;
    return NULL;
}

static bool refuse_unknown(struct reader *reader, const struct psc_node *node)
{
    return refuse(reader, node, "does not belong here in format " G_STRINGIFY(PSC_XML_VERSION));
}

static bool read_members(struct reader *reader, const struct psc_node *nodes, bool are_attributes,
                         const struct psc_field *fields, void *record)
{
    uint64_t seen = 0;

    for (const struct psc_node *node = nodes; node; node = node->next) {
        if (node->space == PSC_SPACE_FOREIGN)
            continue;
        const struct psc_field *field = match_field(fields, node, are_attributes);
        if (!field)
            return refuse_unknown(reader, node);
        if (!field->item && seen >> (field - fields) & 1)
            return refuse(reader, node, "appears twice");
        seen |= UINT64_C(1) << (field - fields);
        if (!read_field(reader, node, field, record))
            return false;
    }
    return true;
}

/* An element of our namespace. */
static bool read_record(struct reader *reader, const struct psc_node *element,
                        const struct psc_field *fields, void *record)
{
    return read_members(reader, element->attributes, true, fields, record) &&
           read_members(reader, element->children, false, fields, record);
}

static bool read_mapped(struct reader *reader, const struct psc_node *parent,
                        const struct psc_node *nodes, const struct mapping *mappings,
                        const struct psc_field *fields, void *record)
{
    for (const struct mapping *mapping = mappings; mapping->name; mapping++) {
        const struct psc_node *node = NULL;
        if (!mapping->required && !psc_node_find(nodes, PSC_SPACE_PLAIN, mapping->name))
            continue;
        if (!find_one(reader, parent, nodes, PSC_SPACE_PLAIN, mapping->name, &node) ||
            !read_field(reader, node, psc_field_find(fields, mapping->field), record))
            return false;
    }
    return true;
}

static bool read_member(struct reader *reader, const struct psc_node *element, const char *name,
                        struct psc_rankset *set)
{
    const struct psc_node *node = NULL;
    uint64_t number = 0;

    if (!find_one(reader, element, element->attributes, PSC_SPACE_PLAIN, name, &node))
        return false;
    if (!psc_whole_parse(node->text, PSC_MAX_RANKS - 1, &number, reader->error))
        return locate(reader, node);
    psc_rankset_add(set, (int)number);
    return true;
}

/* Our own reports have the threads in psc:finding. */
static bool read_exec_object(struct reader *reader, const struct psc_node *element,
                             struct psc_rankset *ranks, struct psc_rankset *threads)
{
    if (!read_member(reader, element, "process", ranks))
        return false;
    return reader->is_ours || !psc_node_find(element->attributes, PSC_SPACE_PLAIN, "thread") ||
           read_member(reader, element, "thread", threads);
}

static bool read_context(struct reader *reader, const struct psc_node *context,
                         struct psc_finding *finding)
{
    g_autoptr(psc_rankset) listed = psc_rankset_create();

    for (const struct psc_node *node = context->children; node; node = node->next) {
        if (psc_node_is(node, PSC_SPACE_PLAIN, "execObj") &&
            !read_exec_object(reader, node, listed, finding->threads))
            return false;
        if (psc_node_is(node, PSC_SPACE_OURS, "ranks") &&
            !read_field(reader, node, psc_field_find(psc_finding_fields, "ranks"), finding))
            return false;
    }
    psc_rankset_add_all(finding->ranks, listed);
    return account_ranks(reader, context, listed) &&
           account_ranks(reader, context, finding->threads) &&
           read_mapped(reader, context, context->attributes, context_attributes, psc_finding_fields,
                       finding);
}

static bool check_bounds(struct reader *reader, const struct psc_node *property,
                         const struct psc_finding *finding)
{
    if (finding->severity < 0)
        return refuse(reader, psc_node_find(property->children, PSC_SPACE_PLAIN, "severity"),
                      "is negative");
    if (finding->confidence < 0 || finding->confidence > 1)
        return refuse(reader, psc_node_find(property->children, PSC_SPACE_PLAIN, "confidence"),
                      "is not between 0 and 1");
    return true;
}

static bool read_property(struct reader *reader, const struct psc_node *property)
{
    struct psc_finding *finding = psc_report_add_finding(reader->report);
    const struct psc_field *fields = psc_finding_fields;
    const struct psc_node *node = NULL;

    if (!read_mapped(reader, property, property->attributes, property_attributes, fields,
                     finding) ||
        !read_mapped(reader, property, property->children, property_elements, fields, finding) ||
        !check_bounds(reader, property, finding) ||
        !find_one(reader, property, property->children, PSC_SPACE_PLAIN, "context", &node) ||
        !read_context(reader, node, finding))
        return false;
    if (reader->is_ours)
        return find_one(reader, property, property->children, PSC_SPACE_OURS, "finding", &node) &&
               read_record(reader, node, fields, finding);
    if (reader->report->findings->len > MAX_PERISCOPE_PROPERTIES) {
        psc_fail(reader->error, "more than the limit of %d", MAX_PERISCOPE_PROPERTIES);
        return locate(reader, property);
    }
    return psc_periscope_adopt(reader->report, finding, property, &node, reader->error) ||
           locate(reader, node);
}

static bool read_entry(struct reader *reader, const struct psc_node *node)
{
    struct psc_report *report = reader->report;

    if (psc_node_is(node, PSC_SPACE_PLAIN, "property"))
        return read_property(reader, node);
    /* To skip a misspelt or wrapped property would read as "nothing found". */
    if (node->space == PSC_SPACE_PLAIN && node->children)
        return refuse(reader, node, "is neither a property nor part of the header");
    if (node->space != PSC_SPACE_OURS)
        return true;
    if (!reader->is_ours)
        return refuse(reader, node, "needs psc:version on Experiment");
    if (strcmp(node->name, "run") == 0)
        return read_record(reader, node, psc_run_fields, &report->run);
    if (strcmp(node->name, "efficiency") == 0)
        return read_record(reader, node, psc_efficiency_fields, &report->efficiency);
    if (strcmp(node->name, "phase") == 0)
        return read_record(reader, node, psc_phase_fields, psc_report_add_phase(report));
    if (strcmp(node->name, "mpi_call") == 0)
        return read_record(reader, node, psc_call_fields, psc_report_add_call(report));
    if (strcmp(node->name, "search") == 0)
        return read_record(reader, node, psc_experiment_fields, psc_report_add_experiment(report));
    return refuse_unknown(reader, node);
}

static bool check_format(struct reader *reader, const struct psc_node *root)
{
    const struct psc_node *node = psc_node_find(root->attributes, PSC_SPACE_OURS, "version");
    uint64_t version = 0;

    if (!psc_node_is(root, PSC_SPACE_PLAIN, "Experiment"))
        return psc_fail(reader->error,
                        "%s:%d: not a report: <%.40s> is not Periscope's <Experiment>",
                        reader->path, root->line, root->name);
    reader->is_ours = node != NULL;
    if (!node)
        return true;
    if (!psc_whole_parse(node->text, INT_MAX, &version, reader->error))
        return locate(reader, node);
    if (version > PSC_XML_VERSION)
        return psc_fail(reader->error,
                        "%s:%d: the report has format %" PRIu64
                        ", and this psc reads up to %d; use a newer psc",
                        reader->path, node->line, version, PSC_XML_VERSION);
    return find_one(reader, root, root->children, PSC_SPACE_OURS, "run", &node);
}

static bool read_experiment(struct reader *reader, const struct psc_node *root)
{
    struct psc_run *run = &reader->report->run;

    if (!check_format(reader, root) ||
        !read_mapped(reader, root, root->children, header_elements, psc_run_fields, run))
        return false;
    if (run->ranks > PSC_MAX_RANKS) {
        psc_fail(reader->error, "%d is above the limit of %d ranks", run->ranks, PSC_MAX_RANKS);
        return locate(reader, psc_node_find(root->children, PSC_SPACE_PLAIN, "numProcs"));
    }
    for (const struct psc_node *node = root->children; node; node = node->next)
        if (!read_entry(reader, node))
            return false;
    if (!reader->is_ours)
        psc_periscope_finish(reader->report);
    return true;
}

struct psc_report *psc_report_load(const char *path, GError **error)
{
    g_autoptr(psc_tree) tree = psc_tree_load(path, error);
    g_autoptr(psc_report) report = psc_report_create();
    struct reader reader = {.path = path, .error = error, .report = report};

    if (!tree || !read_experiment(&reader, psc_tree_root(tree)))
        return NULL;
    report->path = psc_intern(path);
    return g_steal_pointer(&report);
}

#include "report/periscope.h"

#include "properties/property.h"
#include "report/scalar.h"

#include <math.h>
#include <string.h>

/* Of rows that share a call the first is written, and of those that share a region it is read. */
static const struct construct {
    const char *call;
    const char *region, *region_type; /* as Periscope 1.5 and 2.x have it */
} constructs[] = {
    {"omp parallel", "PARALLEL_REGION", "10"},  {"omp for", "DO_REGION", "12"},
    {"omp for", "WORKSHARE_DO", "30"},          {"omp barrier", "BARRIER_REGION", "9"},
    {"omp sections", "SECTIONS_REGION", "13"},  {"omp single", "SINGLE_REGION", "16"},
    {"omp master", "MASTER_REGION_BODY", "25"}, {"omp ordered", "ORDERED_REGION", "23"},
    {"omp critical", "CRITICAL_REGION", "18"},  {"omp lock", "CRITICAL_REGION", "18"},
    {"omp atomic", "ATOMIC_REGION", "22"},      {"omp task", "TASK_REGION", "32"},
};

const char *psc_periscope_region(const struct psc_finding *finding)
{
    if (finding->extent != PSC_EXTENT_SITE)
        return finding->extent == PSC_EXTENT_RUN ? "MAIN_REGION" : "SUB_REGION";
    for (size_t i = 0; i < G_N_ELEMENTS(constructs); i++)
        if (g_strcmp0(finding->place.call, constructs[i].call) == 0)
            return constructs[i].region;
    return psc_finding_is_openmp(finding) || psc_finding_is_imbalance(finding) ? "SUB_REGION"
                                                                               : "MPI_CALL";
}

static bool has_attribute(const struct psc_node *element, const char *name, const char *value)
{
    const struct psc_node *attribute = psc_node_find(element->attributes, PSC_SPACE_PLAIN, name);

    return attribute && strcmp(attribute->text, value) == 0;
}

static const char *construct_of(const struct psc_node *context)
{
    for (size_t i = 0; i < G_N_ELEMENTS(constructs); i++)
        if (has_attribute(context, "Region", constructs[i].region) ||
            has_attribute(context, "RegionType", constructs[i].region_type))
            return psc_intern(constructs[i].call);
    return NULL;
}

/* "... time in MPI_ALLREDUCE" and "... late process in allreduce" both give "MPI_Allreduce". */
static const char *call_named_in(const char *name)
{
    static const char *const collectives[] = {"scatter",   "gather",   "reduce",  "allreduce",
                                              "allgather", "alltoall", "barrier", NULL};
    const char *word = strrchr(name, ' ');

    if (!word++)
        return NULL;
    if (strcmp(word, "broadcast") == 0)
        word = "bcast";
    else if (g_str_has_prefix(word, "MPI_"))
        word += strlen("MPI_");
    else if (!g_strv_contains(collectives, word))
        return NULL;
    if (!*word)
        return NULL;
    g_autofree char *rest = g_ascii_strdown(word + 1, -1);
    g_autofree char *call = g_strdup_printf("MPI_%c%s", g_ascii_toupper(*word), rest);
    return psc_intern(call);
}

/* "CallTime" gives "call_time", or "call_seconds" where the unit is known. */
static const char *name_figure(const char *element, bool in_seconds)
{
    g_autoptr(GString) name = g_string_new(NULL);
    size_t length = strlen(element) - (in_seconds ? strlen("Time") : 0);

    for (size_t i = 0; i < length; i++) {
        if (i && g_ascii_isupper(element[i]) && g_ascii_islower(element[i - 1]))
            g_string_append_c(name, '_');
        g_string_append_c(name, g_ascii_tolower(element[i]));
    }
    if (in_seconds)
        g_string_append(name, length ? "_seconds" : "seconds");
    return psc_intern(name->str);
}

static bool adopt_figure(struct psc_finding *finding, const struct psc_node *node,
                         bool in_microseconds, GError **error)
{
    bool is_time = g_str_has_suffix(node->name, "Time");
    double value = NAN;

    /* addInfo also holds names, which are no evidence. */
    if (!node->text || !psc_real_parse(node->text, &value, is_time ? error : NULL))
        return !node->text || !is_time;
    bool in_seconds = is_time && in_microseconds;
    struct psc_figure figure = {name_figure(node->name, in_seconds),
                                in_seconds ? value / 1e6 : value};
    g_array_append_val(finding->evidence, figure);
    /* An MPI property costs the time in the call, or the late part of it. */
    if (in_seconds && (strcmp(node->name, "CallTime") == 0 || strcmp(node->name, "LateTime") == 0))
        finding->seconds = fmin(finding->seconds, figure.value);
    return true;
}

static void adopt_name(struct psc_finding *finding)
{
    /* Text that went through a web page or a mail may have no-break spaces. */
    g_autofree char *name =
        g_utf8_normalize(finding->name ? finding->name : "", -1, G_NORMALIZE_NFKC);
    const struct psc_property *property = psc_property_named(name);

    if (!property)
        return;
    finding->key = property->key;
    if (!psc_finding_is_openmp(finding))
        finding->place.call = call_named_in(name);
    finding->advice = psc_property_label(property, finding->place.call).advice;
}

/* Every execObj has a thread, so thread 0 alone says nothing about an MPI property. */
static void adopt_threads(struct psc_report *report, struct psc_finding *finding)
{
    if (psc_rankset_last(finding->threads) != 0)
        return;
    if (psc_finding_is_openmp(finding)) {
        psc_report_note(report, "Periscope can name thread 0 for all threads of a rank.");
        return;
    }
    psc_rankset_destroy(finding->threads);
    finding->threads = psc_rankset_create();
}

bool psc_periscope_adopt(struct psc_report *report, struct psc_finding *finding,
                         const struct psc_node *property, const struct psc_node **culprit,
                         GError **error)
{
    const struct psc_node *context = psc_node_find(property->children, PSC_SPACE_PLAIN, "context");
    const struct psc_node *info = psc_node_find(property->children, PSC_SPACE_PLAIN, "addInfo");
    bool is_version_2 = psc_node_find(context->attributes, PSC_SPACE_PLAIN, "RegionType");

    finding->place.call = construct_of(context);
    adopt_name(finding);
    psc_report_note(report, is_version_2 ? "Periscope 2 wrote this report. It does not name the "
                                           "unit of its times, so they are not given as seconds."
                                         : "Periscope wrote this report. The line of an MPI call "
                                           "can be the first line of the function around it.");
    adopt_threads(report, finding);
    for (*culprit = info ? info->children : NULL; *culprit; *culprit = (*culprit)->next)
        if (!adopt_figure(finding, *culprit, !is_version_2, error))
            return false;
    return true;
}

void psc_periscope_finish(struct psc_report *report)
{
    report->run.complete = true; /* it writes its report only at the end of a search */
    psc_report_sort(report);
}

#include "report/report.h"

#include <math.h>

static const struct psc_efficiency unknown_efficiency = {NAN, NAN, NAN, NAN, NAN,
                                                         NAN, NAN, NAN, NAN};

static GArray *create_array(guint element_size, GDestroyNotify clear)
{
    GArray *array = g_array_new(FALSE, TRUE, element_size);

    g_array_set_clear_func(array, clear);
    return array;
}

static void clear_cluster(gpointer cluster)
{
    psc_rankset_destroy(((struct psc_cluster *)cluster)->ranks);
}

static void clear_cause(gpointer entry)
{
    struct psc_cause *cause = entry;

    psc_rankset_destroy(cause->ranks);
    psc_rankset_destroy(cause->threads);
    g_array_unref(cause->stack);
}

static void destroy_finding(gpointer entry)
{
    struct psc_finding *finding = entry;

    psc_rankset_destroy(finding->ranks);
    psc_rankset_destroy(finding->threads);
    g_array_unref(finding->clusters);
    g_array_unref(finding->causes);
    g_array_unref(finding->evidence);
    g_array_unref(finding->parts);
    g_array_unref(finding->stack);
    g_free(finding);
}

static void destroy_call(gpointer entry)
{
    struct psc_call_total *call = entry;

    g_array_unref(call->sizes);
    g_array_unref(call->threads);
    g_free(call);
}

static void destroy_experiment(gpointer entry)
{
    struct psc_experiment *experiment = entry;

    g_ptr_array_unref(experiment->candidates);
    g_ptr_array_unref(experiment->requests);
    g_ptr_array_unref(experiment->proven);
    g_free(experiment);
}

struct psc_report *psc_report_create(void)
{
    struct psc_report *report = g_new0(struct psc_report, 1);

    report->run = (struct psc_run){
        .threshold = NAN,
        .exit_status = -1,
        .threads = -1,
        .hosts = -1,
        .jobs = -1,
        .iterations = -1,
        .leaf_agents = -1,
        .high_level_agents = -1,
        .tree_levels = -1,
        .wall_seconds = NAN,
        .mpi_percent = NAN,
        .lost_ranks = psc_rankset_create(),
        .notes = g_ptr_array_new(),
    };
    report->efficiency = unknown_efficiency;
    report->phases = g_ptr_array_new_with_free_func(g_free);
    report->findings = g_ptr_array_new_with_free_func(destroy_finding);
    report->mpi_calls = g_ptr_array_new_with_free_func(destroy_call);
    report->search = g_ptr_array_new_with_free_func(destroy_experiment);
    return report;
}

void psc_report_destroy(struct psc_report *report)
{
    if (!report)
        return;
    psc_rankset_destroy(report->run.lost_ranks);
    g_ptr_array_unref(report->run.notes);
    g_ptr_array_unref(report->phases);
    g_ptr_array_unref(report->findings);
    g_ptr_array_unref(report->mpi_calls);
    g_ptr_array_unref(report->search);
    g_free(report);
}

struct psc_finding *psc_report_add_finding(struct psc_report *report)
{
    struct psc_finding *finding = g_new(struct psc_finding, 1);

    *finding = (struct psc_finding){
        .severity = NAN,
        .confidence = NAN,
        .seconds = NAN,
        .gain_seconds = NAN,
        .balanced_gain_seconds = NAN,
        .from_seconds = NAN,
        .until_seconds = NAN,
        .growth = NAN,
        .ranks = psc_rankset_create(),
        .threads = psc_rankset_create(),
        .clusters = create_array(sizeof(struct psc_cluster), clear_cluster),
        .causes = create_array(sizeof(struct psc_cause), clear_cause),
        .evidence = create_array(sizeof(struct psc_figure), NULL),
        .parts = create_array(sizeof(struct psc_part), NULL),
        .stack = create_array(sizeof(struct psc_place), NULL),
        .stack_share = NAN,
    };
    g_ptr_array_add(report->findings, finding);
    return finding;
}

struct psc_call_total *psc_report_add_call(struct psc_report *report)
{
    struct psc_call_total *call = g_new(struct psc_call_total, 1);

    *call = (struct psc_call_total){
        .count = -1,
        .bytes = -1,
        .seconds = NAN,
        .unclassified_seconds = NAN,
        .stack_samples = -1,
        .sizes = create_array(sizeof(struct psc_size_class), NULL),
        .threads = create_array(sizeof(struct psc_thread_total), NULL),
    };
    g_ptr_array_add(report->mpi_calls, call);
    return call;
}

struct psc_experiment *psc_report_add_experiment(struct psc_report *report)
{
    struct psc_experiment *experiment = g_new(struct psc_experiment, 1);

    *experiment = (struct psc_experiment){
        .number = (int)report->search->len + 1,
        .candidates = g_ptr_array_new(),
        .requests = g_ptr_array_new(),
        .proven = g_ptr_array_new(),
    };
    g_ptr_array_add(report->search, experiment);
    return experiment;
}

struct psc_phase *psc_report_add_phase(struct psc_report *report)
{
    struct psc_phase *phase = g_new(struct psc_phase, 1);

    *phase = (struct psc_phase){.iterations = -1, .seconds = NAN, .efficiency = unknown_efficiency};
    g_ptr_array_add(report->phases, phase);
    return phase;
}

struct psc_cause *psc_finding_add_cause(struct psc_finding *finding)
{
    struct psc_cause cause = {
        .share = NAN,
        .ranks = psc_rankset_create(),
        .threads = psc_rankset_create(),
        .seconds = NAN,
        .stack = create_array(sizeof(struct psc_place), NULL),
    };

    g_array_append_val(finding->causes, cause);
    return &g_array_index(finding->causes, struct psc_cause, finding->causes->len - 1);
}

bool psc_finding_is_hang(const struct psc_finding *finding)
{
    return g_strcmp0(finding->key, "Hang") == 0;
}

bool psc_finding_is_launch_check(const struct psc_finding *finding)
{
    return g_strcmp0(finding->key, "Oversubscribed") == 0 ||
           g_strcmp0(finding->key, "SharedCore") == 0;
}

bool psc_finding_is_imbalance(const struct psc_finding *finding)
{
    return g_strcmp0(finding->key, "LoadImbalance") == 0;
}

bool psc_finding_is_mpi_time(const struct psc_finding *finding)
{
    return g_strcmp0(finding->key, "MpiTime") == 0;
}

bool psc_finding_is_serial_code(const struct psc_finding *finding)
{
    return g_strcmp0(finding->key, "OmpSerialCode") == 0;
}

bool psc_finding_is_openmp(const struct psc_finding *finding)
{
    return (finding->key && g_str_has_prefix(finding->key, "Omp")) ||
           (finding->place.call && g_str_has_prefix(finding->place.call, "omp "));
}

bool psc_run_is_without_mpi(const struct psc_run *run)
{
    return run->ranks == 1 && run->threads > 1 && isnan(run->mpi_percent);
}

bool psc_report_is_measured(const struct psc_report *report)
{
    return report->findings->len || report->mpi_calls->len ||
           report->run.ranks > psc_rankset_count(report->run.lost_ranks);
}

void psc_report_note(struct psc_report *report, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const char *note = psc_intern(text);
    if (note && !g_ptr_array_find_with_equal_func(report->run.notes, note, g_str_equal, NULL))
        g_ptr_array_add(report->run.notes, (gpointer)note);
}

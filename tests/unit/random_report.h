/* Seeded reports with awkward values in every field. It names the fields itself, and not through
 * report/fields.h, so that a field missing from those tables shows. */
#ifndef PSC_TESTS_UNIT_RANDOM_REPORT_H
#define PSC_TESTS_UNIT_RANDOM_REPORT_H

#include "report/report.h"

#include <math.h>

static int draw_below(GRand *random, int limit)
{
    return g_rand_int_range(random, 0, limit);
}

static const char *draw_text(GRand *random)
{
    static const char *const pieces[] = {
        "solve",        "MPI_Send", " ",
        "\n",           "\r",       "\t",
        "\x1b[2J",      "\x7f",     "\xc2\x9b",
        "\xff",         "\u202e",   "\uffff",
        "<a>",          "&amp;",    "\"'",
        "]]>",          "_x0041",   "_x0041_",
        "\u6d41\u4f53", "%s%n",     "a_very_long_name_without_any_blank_in_it",
    };
    g_autoptr(GString) text = g_string_new(NULL);

    for (int count = 1 + draw_below(random, 8); count > 0; count--)
        g_string_append(text, pieces[draw_below(random, G_N_ELEMENTS(pieces))]);
    return psc_intern(text->str);
}

static const char *maybe_text(GRand *random)
{
    return draw_below(random, 4) ? draw_text(random) : NULL;
}

static double draw_real(GRand *random, double limit)
{
    double value = g_rand_double(random) * limit / pow(10, draw_below(random, 8));

    return draw_below(random, 5) ? value : NAN;
}

static int64_t draw_count(GRand *random)
{
    return draw_below(random, 4) ? INT64_MAX >> draw_below(random, 64) : -1;
}

static struct psc_rankset *draw_ranks(GRand *random, struct psc_rankset *ranks)
{
    for (int count = draw_below(random, 4); count > 0; count--) {
        int first = draw_below(random, 3000);
        int last = first + (1 << draw_below(random, 13)) - 1;
        psc_rankset_add_range(ranks, (struct psc_range){first, last, 1 + draw_below(random, 3)});
    }
    return ranks;
}

static struct psc_place draw_place(GRand *random)
{
    struct psc_place place = {.call = maybe_text(random)};

    place.function = maybe_text(random);
    place.file = maybe_text(random);
    place.module = maybe_text(random);
    place.offset = g_rand_boolean(random) ? UINT64_MAX >> draw_below(random, 64) : 0;
    place.line = g_rand_boolean(random) ? g_rand_int(random) : 0;
    return place;
}

static void draw_cause(GRand *random, struct psc_cause *cause)
{
    cause->share = draw_real(random, 1);
    draw_ranks(random, cause->ranks);
    if (!draw_below(random, 4))
        return;
    draw_ranks(random, cause->threads);
    cause->activity = (enum psc_activity)draw_below(random, PSC_ACTIVITY_IN_OPENMP + 1);
    cause->seconds = draw_real(random, 1e4);
    if (draw_below(random, 4))
        cause->place = draw_place(random);
    if (g_rand_boolean(random))
        cause->after = draw_place(random);
    for (int count = draw_below(random, 3); count > 0; count--) {
        struct psc_place caller = draw_place(random);
        g_array_append_val(cause->stack, caller);
    }
}

static void draw_lists(GRand *random, struct psc_finding *finding)
{
    struct psc_cluster cluster = {.ranks = draw_ranks(random, psc_rankset_create())};
    struct psc_figure figure = {.name = draw_text(random)};
    struct psc_part part = {.place = draw_place(random)};
    struct psc_place caller = draw_place(random);

    cluster.min_severity = draw_real(random, 100);
    cluster.severity = draw_real(random, 100);
    cluster.max_severity = draw_real(random, 100);
    cluster.seconds = draw_real(random, 1e4);
    figure.value = draw_real(random, 1e20);
    part.key = draw_text(random);
    part.share = draw_real(random, 1);
    g_array_append_val(finding->clusters, cluster);
    draw_cause(random, psc_finding_add_cause(finding));
    g_array_append_val(finding->evidence, figure);
    g_array_append_val(finding->parts, part);
    g_array_append_val(finding->stack, caller);
}

static void draw_finding(GRand *random, struct psc_finding *finding)
{
    static const char *const keys[] = {"LateSender",    "LoadImbalance", "OmpLock",
                                       "OmpSerialCode", "SharedCore",    "Hang"};

    finding->key =
        draw_below(random, 4) ? keys[draw_below(random, G_N_ELEMENTS(keys))] : maybe_text(random);
    finding->id = maybe_text(random);
    finding->name = maybe_text(random);
    finding->advice = maybe_text(random);
    finding->job = draw_below(random, 3);
    finding->inferred = g_rand_boolean(random);
    finding->refined = g_rand_boolean(random);
    finding->severity = draw_real(random, 100);
    finding->confidence = draw_real(random, 1);
    finding->seconds = draw_real(random, 1e4);
    finding->gain_seconds = draw_real(random, 1e4);
    finding->balanced_gain_seconds = draw_real(random, 1e4);
    finding->phase = maybe_text(random);
    finding->from_seconds = draw_real(random, 1e4);
    finding->until_seconds = draw_real(random, 1e4);
    finding->growth = draw_real(random, 100);
    finding->extent = (enum psc_extent)draw_below(random, PSC_EXTENT_RUN + 1);
    finding->place = draw_place(random);
    finding->stack_share = draw_real(random, 1);
    draw_ranks(random, finding->ranks);
    draw_ranks(random, finding->threads);
    for (int count = draw_below(random, 5); count > 0; count--)
        draw_lists(random, finding);
}

static void draw_call(GRand *random, struct psc_call_total *call)
{
    call->place = draw_place(random);
    call->job = draw_below(random, 3);
    call->count = draw_count(random);
    call->bytes = draw_count(random);
    call->seconds = draw_real(random, 1e9);
    call->unclassified_seconds = draw_real(random, 1e9);
    call->stack_samples = draw_count(random);
    for (int count = draw_below(random, 3); count > 0; count--) {
        struct psc_size_class size = {draw_count(random), count, draw_real(random, 1e9)};
        struct psc_thread_total thread = {count, count + 7, draw_count(random),
                                          draw_real(random, 9)};
        g_array_append_val(call->sizes, size);
        g_array_append_val(call->threads, thread);
    }
}

static void draw_experiment(GRand *random, struct psc_experiment *experiment)
{
    GPtrArray *lists[] = {experiment->candidates, experiment->requests, experiment->proven};

    experiment->job = draw_below(random, 3);
    experiment->number = 1 + draw_below(random, 99);
    for (int count = draw_below(random, 6); count > 0; count--) {
        GPtrArray *list = lists[draw_below(random, G_N_ELEMENTS(lists))];
        g_ptr_array_add(list, (gpointer)draw_text(random));
    }
}

static void draw_efficiency(GRand *random, struct psc_efficiency *to)
{
    double *const values[] = {&to->parallel,     &to->load_balance,     &to->communication,
                              &to->mpi_parallel, &to->mpi_load_balance, &to->mpi_communication,
                              &to->omp_parallel, &to->omp_load_balance, &to->omp_communication};
    size_t count = 3 * (size_t)draw_below(random, 4);

    for (size_t i = 0; i < count; i++)
        *values[i] = draw_real(random, 1);
}

static void draw_phase(GRand *random, struct psc_phase *phase)
{
    phase->name = maybe_text(random);
    phase->kind = maybe_text(random);
    phase->job = draw_below(random, 3);
    phase->iterations = draw_count(random);
    phase->seconds = draw_real(random, 1e6);
    draw_efficiency(random, &phase->efficiency);
}

static void draw_run(GRand *random, struct psc_run *run)
{
    int *const counts[] = {&run->exit_status, &run->threads,           &run->hosts,      &run->jobs,
                           &run->leaf_agents, &run->high_level_agents, &run->tree_levels};

    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        *counts[i] = draw_below(random, 9) - 1;
    run->date = g_rand_boolean(random) ? "2027-01-31" : NULL;
    run->time = g_rand_boolean(random) ? "19:54:27" : NULL;
    run->directory = maybe_text(random);
    run->command = maybe_text(random);
    run->strategy = maybe_text(random);
    run->phase = maybe_text(random);
    run->iterations = draw_count(random);
    run->threshold = draw_real(random, 100);
    run->complete = g_rand_boolean(random);
    run->ranks = draw_below(random, 9000);
    run->wall_seconds = draw_real(random, 1e6);
    run->mpi_percent = draw_real(random, 100);
    draw_ranks(random, run->lost_ranks);
}

static struct psc_report *draw_report(guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct psc_report *report = psc_report_create();

    draw_run(random, &report->run);
    draw_efficiency(random, &report->efficiency);
    for (int count = draw_below(random, 8); count > 0; count--) {
        psc_report_note(report, "%s", draw_text(random));
        draw_finding(random, psc_report_add_finding(report));
        draw_phase(random, psc_report_add_phase(report));
        draw_call(random, psc_report_add_call(report));
        draw_experiment(random, psc_report_add_experiment(report));
    }
    return report;
}

#endif

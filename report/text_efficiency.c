#include "report/text_efficiency.h"

#include "report/phrase.h"

#include <math.h>

#define COLUMNS "%8s %8s %14s %9s %11s  "

static struct psc_phrase percent(double efficiency)
{
    return psc_phrase_percent(100 * efficiency);
}

static bool is_known(const struct psc_efficiency *efficiency)
{
    return isfinite(efficiency->parallel) || isfinite(efficiency->load_balance) ||
           isfinite(efficiency->communication);
}

static bool is_hybrid(const struct psc_efficiency *efficiency)
{
    return isfinite(efficiency->mpi_parallel) && isfinite(efficiency->omp_parallel);
}

void psc_page_add_efficiency_line(struct psc_page *page, const struct psc_report *report)
{
    const struct psc_efficiency *efficiency = &report->efficiency;
    int64_t iterations = report->run.iterations;

    if (!isfinite(efficiency->parallel) && iterations <= 0)
        return;
    psc_page_begin(page, "     ");
    if (isfinite(efficiency->parallel))
        psc_page_add(page, "", "efficiency %s", percent(efficiency->parallel).text);
    if (isfinite(efficiency->parallel + efficiency->load_balance + efficiency->communication))
        psc_page_add(page, "", "(load balance %s, communication %s)",
                     percent(efficiency->load_balance).text,
                     percent(efficiency->communication).text);
    if (iterations > 0)
        psc_page_add(page, ";", "%s iteration%s", psc_phrase_number((double)iterations).text,
                     iterations == 1 ? "" : "s");
    psc_page_end(page);
}

static void add_factor_row(struct psc_page *page, const char *name, double parallel,
                           double load_balance, double communication)
{
    psc_page_begin(page, COLUMNS "  %s factor", percent(parallel).text, percent(load_balance).text,
                   percent(communication).text, "", "", name);
    psc_page_end(page);
}

static void add_phase(struct psc_page *page, const struct psc_phase *phase, bool names_job)
{
    const struct psc_efficiency *efficiency = &phase->efficiency;

    psc_page_begin(page, COLUMNS, percent(efficiency->parallel).text,
                   percent(efficiency->load_balance).text, percent(efficiency->communication).text,
                   psc_phrase_seconds(phase->seconds).text,
                   psc_phrase_number((double)phase->iterations).text);
    psc_page_add(page, "", "%s", phase->name ? phase->name : "unnamed");
    if (phase->kind && !g_str_equal(phase->kind, "detected"))
        psc_page_add(page, "", "(marked %s)", phase->kind);
    if (names_job)
        psc_page_add(page, ",", "job %d", phase->job);
    psc_page_end(page);
    if (!is_hybrid(efficiency))
        return;
    add_factor_row(page, "MPI", efficiency->mpi_parallel, efficiency->mpi_load_balance,
                   efficiency->mpi_communication);
    add_factor_row(page, "OpenMP", efficiency->omp_parallel, efficiency->omp_load_balance,
                   efficiency->omp_communication);
}

static void add_meaning(struct psc_page *page, const char *column, const char *meaning)
{
    psc_page_begin(page, "%-15s", column);
    psc_page_add(page, "", "%s", meaning);
    psc_page_end(page);
}

static void add_meanings(struct psc_page *page, bool has_factors)
{
    psc_page_end(page);
    add_meaning(page, "parallel",
                "The share of the time that goes into useful work, not into waiting or "
                "communicating. It is the product of the other two.");
    add_meaning(page, "balance",
                "Load balance: the mean useful time over the longest. The rest is lost because "
                "some have more work than others.");
    add_meaning(page, "communication",
                "The longest useful time over all the time. The rest is lost in transfers and "
                "synchronisation, even by the busiest.");
    if (has_factors)
        add_meaning(page, "factors",
                    "In POP's multiplicative model, each efficiency is the product of MPI's "
                    "factor, which counts all time outside MPI as useful, and OpenMP's.");
}

void psc_page_add_efficiency_table(struct psc_page *page, const struct psc_report *report)
{
    /* The launch line's wall time is not the time that the efficiencies refer to. */
    struct psc_phase whole = {.name = report->run.jobs > 1 ? "largest job" : "whole run",
                              .iterations = report->run.iterations,
                              .seconds = NAN,
                              .efficiency = report->efficiency};
    bool has_factors = is_hybrid(&report->efficiency);

    if (!is_known(&report->efficiency) && !report->phases->len)
        return;
    psc_page_end(page);
    psc_page_begin(page, "Efficiencies, as POP defines them");
    psc_page_end(page);
    psc_page_begin(page, COLUMNS "phase", "parallel", "balance", "communication", "time",
                   "iterations");
    psc_page_end(page);
    add_phase(page, &whole, false);
    for (guint i = 0; i < report->phases->len; i++) {
        const struct psc_phase *phase = report->phases->pdata[i];
        add_phase(page, phase, report->run.jobs > 1);
        has_factors |= is_hybrid(&phase->efficiency);
    }
    add_meanings(page, has_factors);
}

#include "report/text_cause.h"

#include "report/phrase.h"

#include <math.h>

static const struct psc_cause *cause_at(const struct psc_view *view, guint index)
{
    return &g_array_index(view->finding->causes, struct psc_cause, index);
}

static struct psc_phrase who(const struct psc_view *view, const struct psc_cause *cause)
{
    return psc_phrase_who(view->run, cause->ranks, cause->threads);
}

static bool is_named(const struct psc_place *place)
{
    return place->call || psc_place_is_known(place);
}

static bool is_explained(const struct psc_cause *cause)
{
    return cause->activity != PSC_ACTIVITY_UNKNOWN || is_named(&cause->place) ||
           is_named(&cause->after);
}

static void add_site(const struct psc_view *view, const char *mark, const char *lead,
                     const struct psc_place *place)
{
    g_autofree char *site = psc_phrase_site(place, view->longest_name);

    psc_page_add(view->page, mark, "%s%s", lead, site);
}

/* "between A and B", as far as they are known. */
static void add_stretch(const struct psc_view *view, const struct psc_cause *cause)
{
    bool has_start = is_named(&cause->after);
    bool has_end = is_named(&cause->place);

    if (has_start)
        add_site(view, "", has_end ? "between " : "after ", &cause->after);
    if (has_start && has_end)
        add_site(view, "", "and ", &cause->place);
    else if (has_end)
        add_site(view, "", cause->place.call ? "before " : "in ", &cause->place);
}

static void add_excess(const struct psc_view *view, const char *verb, const struct psc_cause *cause)
{
    if (cause->seconds >= 0)
        psc_page_add(view->page, "", "%s %s longer", verb, psc_phrase_seconds(cause->seconds).text);
    else
        psc_page_add(view->page, "", "%s longer", verb);
}

static void add_time_off_cpu(const struct psc_view *view, const char *mark,
                             const struct psc_cause *cause)
{
    bool has_threads = psc_rankset_count(cause->threads) > 0;
    int members = psc_rankset_count(has_threads ? cause->threads : cause->ranks);

    psc_page_add(view->page, mark, "%s", who(view, cause).text);
    add_excess(view, members == 1 ? "spends" : "spend", cause);
    psc_page_add(view->page, "", "in the kernel or off the processor");
    add_stretch(view, cause);
}

static void add_code(const struct psc_view *view, const char *mark, const struct psc_cause *cause)
{
    static const char *const activities[] = {
        [PSC_ACTIVITY_COMPUTING] = "computation",
        [PSC_ACTIVITY_IN_MPI] = "MPI",
        [PSC_ACTIVITY_IN_OPENMP] = "OpenMP",
    };
    bool is_runtime =
        cause->activity == PSC_ACTIVITY_IN_MPI || cause->activity == PSC_ACTIVITY_IN_OPENMP;
    struct psc_place place = cause->place;

    if (is_named(&cause->after) && !is_runtime && (place.call || !is_named(&place))) {
        psc_page_add(view->page, mark, "the code");
        add_stretch(view, cause);
        return;
    }
    if (!place.call && (is_runtime || !is_named(&place)))
        place.call = activities[cause->activity];
    add_site(view, mark, "", &place);
}

/* Ranks that both wait for the same code and are late in it take turns. */
static bool takes_turns(const struct psc_finding *finding, const struct psc_cause *cause)
{
    return psc_finding_is_imbalance(finding) && psc_rankset_count(cause->ranks) > 1 &&
           !psc_rankset_count(cause->threads) && psc_rankset_overlaps(cause->ranks, finding->ranks);
}

static void add_cause(const struct psc_view *view, const char *mark, const struct psc_cause *cause)
{
    if (!is_explained(cause)) {
        psc_page_add(
            view->page, mark, "%s %s",
            psc_finding_is_hang(view->finding) ? "waiting for" : "late:", who(view, cause).text);
    } else if (cause->activity == PSC_ACTIVITY_OFF_CPU) {
        add_time_off_cpu(view, mark, cause);
    } else {
        add_code(view, mark, cause);
        add_excess(view, "takes", cause);
        if (!psc_run_is_without_mpi(view->run) || psc_rankset_count(cause->threads))
            psc_page_add(view->page, "", "on %s%s",
                         takes_turns(view->finding, cause) ? "whichever is late of " : "",
                         who(view, cause).text);
    }
}

bool psc_view_leads_with_cause(const struct psc_view *view)
{
    return psc_finding_is_imbalance(view->finding) && view->finding->causes->len &&
           is_explained(cause_at(view, 0));
}

void psc_view_add_first_cause(const struct psc_view *view, const char *mark)
{
    add_cause(view, mark, cause_at(view, 0));
    if (view->finding->causes->len > 1 && !is_explained(cause_at(view, 0)))
        psc_page_add(view->page, "", "and others");
}

static void add_late_row(const struct psc_view *view)
{
    const GArray *causes = view->finding->causes;

    psc_view_begin_row(view, "late");
    for (guint i = 0; i < psc_view_shown(view, causes); i++)
        psc_page_add(view->page, ";", "%s: %s%s", who(view, cause_at(view, i)).text,
                     psc_phrase_percent(100 * cause_at(view, i)->share).text,
                     i ? "" : " of the wait");
    psc_view_end_list(view, causes);
}

static void add_cause_row(const struct psc_view *view, guint index)
{
    const struct psc_cause *cause = cause_at(view, index);

    psc_view_begin_row(view, "cause");
    if (is_explained(cause))
        add_cause(view, "", cause);
    else
        psc_page_add(view->page, "", "unknown code on %s", who(view, cause).text);
    if (isfinite(cause->share))
        psc_page_add(view->page, ";", "%s of the wait",
                     psc_phrase_percent(100 * cause->share).text);
    if (view->detail == PSC_DETAIL_FULL)
        psc_view_add_callers(view, ";", cause->stack);
    if (index + 1 < psc_view_shown(view, view->finding->causes))
        psc_page_end(view->page);
    else
        psc_view_end_list(view, view->finding->causes);
}

void psc_view_add_cause_rows(const struct psc_view *view)
{
    guint shown = psc_view_shown(view, view->finding->causes);
    bool has_code = false;

    for (guint i = 0; i < shown; i++)
        has_code |= is_explained(cause_at(view, i));
    if (shown && !has_code)
        add_late_row(view);
    for (guint i = psc_view_leads_with_cause(view); has_code && i < shown; i++)
        add_cause_row(view, i);
}

#include "report/text_finding.h"

#include "report/phrase.h"
#include "report/text_cause.h"
#include "report/text_gain.h"

#include <math.h>
#include <string.h>

enum {
    /* How far a reader is asked to look back for advice. */
    ADVICE_REACH = 4,
};

/* The one sentence that says what to change, and what for. */
static void add_lead(const struct psc_view *view)
{
    psc_view_add_first_cause(view, "");
    psc_view_add_promise(view);
}

/* In brief, the leading sentence takes the place of the name. */
static void add_title(const struct psc_view *view, guint number)
{
    const struct psc_finding *finding = view->finding;
    bool has_lead = psc_view_leads_with_cause(view);

    psc_page_begin(view->page, "%u. ", number);
    if (has_lead && view->detail == PSC_DETAIL_BRIEF)
        add_lead(view);
    else
        psc_page_add(view->page, "", "%s", finding->name ? finding->name : "Unnamed property");
    if (finding->key)
        psc_page_add(view->page, "", "[%s]", finding->key);
    if (view->run->jobs > 1)
        psc_page_add(view->page, "", "in job %d", finding->job);
    psc_page_end(view->page);
}

static bool has_cost(const struct psc_finding *finding)
{
    return isfinite(finding->severity) || isfinite(finding->seconds);
}

static void add_cost(const struct psc_view *view)
{
    const struct psc_finding *finding = view->finding;
    bool has_several = psc_rankset_count(finding->ranks) > 1;

    if (psc_finding_is_hang(finding)) {
        psc_page_add(view->page, "", "%s", psc_phrase_ranks(finding->ranks).text);
        psc_page_add(view->page, "", "stuck for %s", psc_phrase_seconds(finding->seconds).text);
        return;
    }
    if (isfinite(finding->severity))
        psc_page_add(view->page, "", "%s of the time", psc_phrase_percent(finding->severity).text);
    if (isfinite(finding->seconds))
        psc_page_add(view->page, "", "(%s%s)", psc_phrase_seconds(finding->seconds).text,
                     has_several ? " per rank" : "");
    struct psc_phrase who = psc_phrase_who(view->run, finding->ranks, finding->threads);
    if (!has_cost(finding))
        psc_page_add(view->page, "", "%s", who.text);
    else if (!psc_run_is_without_mpi(view->run) || psc_rankset_count(finding->threads))
        psc_page_add(view->page, "", "on %s", who.text);
}

static void add_confidence(const struct psc_view *view)
{
    const struct psc_finding *finding = view->finding;

    /* Rounded down, so that 1 means no doubt. */
    if (isfinite(finding->confidence))
        psc_page_add(view->page, ";", "confidence %g",
                     floor(finding->confidence * 100 + 1e-9) / 100);
    if (finding->inferred)
        psc_page_add(view->page, ";", "inferred");
}

static void add_heaviest_wait(const struct psc_view *view)
{
    const struct psc_finding *finding = view->finding;
    g_autofree char *site = psc_phrase_site(
        &g_array_index(finding->parts, struct psc_part, 0).place, view->longest_name);

    psc_page_add(view->page, "", "%s waiting",
                 psc_phrase_who(view->run, finding->ranks, finding->threads).text);
    psc_page_add(view->page, "", "at %s", site);
    if (finding->parts->len > 1)
        psc_page_add(view->page, "", "and elsewhere");
}

/* Ends a row that has begun. */
static void add_in_brief(const struct psc_view *view, bool follows_lead)
{
    if (follows_lead && view->finding->parts->len)
        add_heaviest_wait(view);
    else
        add_cost(view);
    if (!follows_lead) {
        psc_view_add_place(view, ";");
        if (view->finding->causes->len)
            psc_view_add_first_cause(view, ";");
        psc_view_add_promise(view);
    }
    psc_view_add_when(view);
    add_confidence(view);
    psc_page_end(view->page);
}

static void add_lead_row(const struct psc_view *view)
{
    psc_page_begin(view->page, "   ");
    add_lead(view);
    psc_page_end(view->page);
}

static void add_where_row(const struct psc_view *view)
{
    if (psc_finding_is_launch_check(view->finding))
        return;
    psc_view_begin_row(view, "where");
    psc_view_add_place(view, "");
    psc_page_end(view->page);
}

static void add_stack_row(const struct psc_view *view)
{
    const struct psc_finding *finding = view->finding;
    const GArray *stack = finding->stack;

    if (!stack->len && psc_view_leads_with_cause(view))
        stack = g_array_index(finding->causes, struct psc_cause, 0).stack;
    if (!stack->len)
        return;
    psc_view_begin_row(view, "stack");
    psc_view_add_callers(view, "", stack);
    if (finding->stack_share < 0.995)
        psc_page_add(view->page, ";", "%s of the sampled time",
                     psc_phrase_percent(100 * finding->stack_share).text);
    psc_page_end(view->page);
}

static void add_parts_row(const struct psc_view *view)
{
    const GArray *parts = view->finding->parts;

    if (!parts->len)
        return;
    psc_view_begin_row(view, psc_finding_is_imbalance(view->finding) ? "waits" : "heaviest");
    for (guint i = 0; i < psc_view_shown(view, parts); i++) {
        const struct psc_part *part = &g_array_index(parts, struct psc_part, i);
        struct psc_place place = part->place;
        if (view->finding->place.call && !psc_finding_is_imbalance(view->finding))
            place.call = NULL;
        g_autofree char *site = psc_phrase_site(&place, view->longest_name);
        psc_page_add(view->page, ";", "%s%s%s: %s", part->key ? part->key : "",
                     part->key ? " at " : "", site, psc_phrase_percent(100 * part->share).text);
    }
    psc_view_end_list(view, parts);
}

static void add_clusters_row(const struct psc_view *view)
{
    const GArray *clusters = view->finding->clusters;

    if (clusters->len < 2)
        return;
    psc_view_begin_row(view, "by rank");
    for (guint i = 0; i < psc_view_shown(view, clusters); i++) {
        const struct psc_cluster *cluster = &g_array_index(clusters, struct psc_cluster, i);
        struct psc_phrase cost = psc_finding_is_hang(view->finding)
                                     ? psc_phrase_seconds(cluster->seconds)
                                     : psc_phrase_percent(cluster->severity);
        psc_page_add(view->page, ";", "%s: %s", psc_phrase_ranks(cluster->ranks).text, cost.text);
    }
    psc_view_end_list(view, clusters);
}

static void add_hang_row(const struct psc_view *view)
{
    const GArray *causes = view->finding->causes;

    psc_view_begin_row(view, "state");
    add_cost(view);
    for (guint i = 0; i < psc_view_shown(view, causes); i++)
        psc_page_add(view->page, ",", "waiting for %s",
                     psc_phrase_ranks(g_array_index(causes, struct psc_cause, i).ranks).text);
    psc_view_end_list(view, causes);
}

static void add_cost_row(const struct psc_view *view)
{
    psc_view_begin_row(view, has_cost(view->finding) ? "cost" : "affects");
    add_cost(view);
    add_confidence(view);
    psc_page_end(view->page);
}

/* "mpi_seconds" gives "MPI time 4.1 s", and "waiting_calls" gives "waiting calls 480". */
static char *describe_figure(const struct psc_figure *figure)
{
    GString *text = g_string_new(figure->name);
    struct psc_phrase amount = psc_phrase_number(fabs(figure->value));

    if (g_str_has_suffix(text->str, "seconds")) {
        amount = psc_phrase_seconds(fabs(figure->value));
        g_string_append(g_string_truncate(text, text->len - strlen("seconds")), "time");
    } else if (g_str_has_suffix(text->str, "bytes")) {
        amount = psc_phrase_bytes(fabs(figure->value));
        g_string_append(g_string_truncate(text, text->len - strlen("bytes")), "data");
    }
    if (g_str_has_prefix(text->str, "mpi_"))
        g_string_overwrite(text, 0, "MPI");
    g_strdelimit(text->str, "_", ' ');
    g_string_append_printf(text, " %s%s", figure->value < 0 ? "-" : "", amount.text);
    return g_string_free(text, FALSE);
}

static bool is_negligible(const struct psc_figure *figure, const struct psc_finding *finding)
{
    return figure->value == 0 ||
           (g_str_has_suffix(figure->name, "_seconds") && figure->value < finding->seconds / 200);
}

/* The summary has one line for it, and spends none of that on next to nothing. */
static void add_evidence_row(const struct psc_view *view)
{
    const GArray *evidence = view->finding->evidence;
    bool is_full = view->detail == PSC_DETAIL_FULL;
    bool has_begun = false;

    for (guint i = 0; i < evidence->len; i++) {
        const struct psc_figure *figure = &g_array_index(evidence, struct psc_figure, i);
        if (!isfinite(figure->value) || (!is_full && is_negligible(figure, view->finding)))
            continue;
        g_autofree char *phrase = describe_figure(figure);
        if (!has_begun)
            psc_view_begin_row(view, "evidence");
        if (!has_begun || is_full || psc_page_fits(view->page, phrase))
            psc_page_add(view->page, ";", "%s", phrase);
        has_begun = true;
    }
    if (has_begun)
        psc_page_end(view->page);
}

static bool has_same_advice(const GPtrArray *findings, guint a, guint b)
{
    return g_strcmp0(((const struct psc_finding *)findings->pdata[a])->advice,
                     ((const struct psc_finding *)findings->pdata[b])->advice) == 0;
}

/* Refers only within a block of findings, so that the one referred to has the words. */
static void add_advice_row(const struct psc_view *view, const GPtrArray *findings, guint index)
{
    guint first = index - index % (ADVICE_REACH + 1);

    if (!view->finding->advice)
        return;
    while (!has_same_advice(findings, first, index))
        first++;
    psc_view_begin_row(view, "advice");
    if (first < index)
        psc_page_add(view->page, "", "As for %u.", first + 1);
    else
        psc_page_add(view->page, "", "%s", view->finding->advice);
    psc_page_end(view->page);
}

static void add_rows(const struct psc_view *view)
{
    if (psc_view_leads_with_cause(view))
        add_lead_row(view);
    else
        add_where_row(view);
    add_stack_row(view);
    add_parts_row(view);
    if (psc_finding_is_hang(view->finding)) {
        add_hang_row(view);
        add_clusters_row(view);
    } else {
        add_cost_row(view);
        add_clusters_row(view);
        psc_view_add_cause_rows(view);
        psc_view_add_gain_row(view);
        psc_view_add_when_row(view);
    }
    add_evidence_row(view);
}

void psc_page_add_finding(struct psc_page *page, const struct psc_run *run,
                          const GPtrArray *findings, guint index, enum psc_detail detail)
{
    struct psc_view view = psc_view_of(page, run, findings->pdata[index], detail);

    add_title(&view, index + 1);
    if (detail == PSC_DETAIL_BRIEF) {
        psc_page_begin(page, "   ");
        add_in_brief(&view, psc_view_leads_with_cause(&view));
        return;
    }
    add_rows(&view);
    add_advice_row(&view, findings, index);
}

void psc_page_add_gathered_wait(struct psc_page *page, const struct psc_run *run,
                                const struct psc_finding *wait)
{
    struct psc_view view = psc_view_of(page, run, wait, PSC_DETAIL_BRIEF);

    psc_page_begin(page, "-  ");
    if (run->jobs > 1)
        psc_page_add(page, "", "In job %d,", wait->job);
    psc_page_add(page, "", "%s:", wait->key ? wait->key : "a wait");
    add_in_brief(&view, false);
}

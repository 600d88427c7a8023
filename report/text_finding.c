#include "report/text_finding.h"

#include "report/phrase.h"

#include <math.h>
#include <string.h>

enum {
    /* How far a reader is asked to look back for advice. */
    ADVICE_REACH = 4,
};

struct limits {
    guint items; /* of a list */
    int name;    /* characters of a function's name */
};

static const struct limits limits_of[] = {
    [PSC_DETAIL_BRIEF] = {1, 40},
    [PSC_DETAIL_SUMMARY] = {3, 48},
    [PSC_DETAIL_FULL] = {16, 240},
};

struct view {
    struct psc_page *page;
    const struct psc_finding *finding;
    enum psc_detail detail;
    struct limits limits;
};

static void begin_row(const struct view *view, const char *label)
{
    psc_page_begin(view->page, "   %-10s", label);
}

/* How many items of a list to show. */
static guint shown(const struct view *view, const GArray *list)
{
    return MIN(list->len, view->limits.items);
}

static void end_list(const struct view *view, const GArray *list)
{
    if (list->len > shown(view, list))
        psc_page_add(view->page, ";", "%u more", list->len - shown(view, list));
    psc_page_end(view->page);
}

static void add_title(const struct view *view, const struct psc_run *run, guint number)
{
    const struct psc_finding *finding = view->finding;

    psc_page_begin(view->page, "%u. ", number);
    psc_page_add(view->page, "", "%s", finding->name ? finding->name : "Unnamed property");
    if (finding->key)
        psc_page_add(view->page, "", "[%s]", finding->key);
    if (run->jobs > 1)
        psc_page_add(view->page, "", "in job %d", finding->job);
    psc_page_end(view->page);
}

static void add_place(const struct view *view, const char *mark)
{
    const struct psc_finding *finding = view->finding;
    const struct psc_place *place = &finding->place;
    g_autofree char *position = psc_phrase_place(place, view->limits.name);
    const char *calls = place->call ? place->call : "MPI";

    if (finding->extent == PSC_EXTENT_RUN) {
        psc_page_add(view->page, mark, "%s calls in several functions", calls);
        return;
    }
    if (finding->extent == PSC_EXTENT_FUNCTION)
        psc_page_add(view->page, mark, "several %s calls in", calls);
    else if (place->call)
        psc_page_add(view->page, mark, "%s in", place->call);
    bool has_call = place->call || finding->extent == PSC_EXTENT_FUNCTION;
    bool is_known = place->function || place->file || place->module;
    psc_page_add(view->page, has_call ? "" : mark, "%s", is_known ? position : "an unknown place");
}

static void add_cost(const struct view *view)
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
    psc_page_add(view->page, "", "on %s", psc_phrase_ranks(finding->ranks).text);
}

static void add_confidence(const struct view *view)
{
    const struct psc_finding *finding = view->finding;

    /* Rounded down, so that 1 means no doubt. */
    if (isfinite(finding->confidence))
        psc_page_add(view->page, ";", "confidence %g",
                     floor(finding->confidence * 100 + 1e-9) / 100);
    if (finding->inferred)
        psc_page_add(view->page, ";", "inferred");
}

static void add_brief_row(const struct view *view)
{
    const GArray *causes = view->finding->causes;

    psc_page_begin(view->page, "   ");
    add_cost(view);
    add_place(view, ";");
    if (causes->len)
        psc_page_add(view->page, ";", "%s %s%s",
                     psc_finding_is_hang(view->finding) ? "waiting for" : "late:",
                     psc_phrase_ranks(g_array_index(causes, struct psc_cause, 0).ranks).text,
                     causes->len > 1 ? " and others" : "");
    add_confidence(view);
    psc_page_end(view->page);
}

static void add_stack_row(const struct view *view)
{
    const struct psc_finding *finding = view->finding;

    if (!finding->stack->len)
        return;
    begin_row(view, "stack");
    for (guint i = 0; i < shown(view, finding->stack); i++) {
        g_autofree char *caller = psc_phrase_place(
            &g_array_index(finding->stack, struct psc_place, i), view->limits.name);
        psc_page_add(view->page, i ? "," : "", "from %s", caller);
    }
    if (finding->stack->len > shown(view, finding->stack))
        psc_page_add(view->page, ",", "...");
    if (finding->stack_share < 0.995)
        psc_page_add(view->page, ";", "%s of the sampled time",
                     psc_phrase_percent(100 * finding->stack_share).text);
    psc_page_end(view->page);
}

static void add_parts_row(const struct view *view)
{
    const GArray *parts = view->finding->parts;

    if (!parts->len)
        return;
    begin_row(view, "heaviest");
    for (guint i = 0; i < shown(view, parts); i++) {
        const struct psc_part *part = &g_array_index(parts, struct psc_part, i);
        g_autofree char *position = psc_phrase_place(&part->place, view->limits.name);
        bool names_call = part->place.call && !view->finding->place.call;
        psc_page_add(view->page, ";", "%s%s%s: %s", names_call ? part->place.call : "",
                     names_call ? " in " : "", position,
                     psc_phrase_percent(100 * part->share).text);
    }
    end_list(view, parts);
}

static void add_clusters_row(const struct view *view)
{
    const GArray *clusters = view->finding->clusters;

    if (clusters->len < 2)
        return;
    begin_row(view, "by rank");
    for (guint i = 0; i < shown(view, clusters); i++) {
        const struct psc_cluster *cluster = &g_array_index(clusters, struct psc_cluster, i);
        struct psc_phrase cost = psc_finding_is_hang(view->finding)
                                     ? psc_phrase_seconds(cluster->seconds)
                                     : psc_phrase_percent(cluster->severity);
        psc_page_add(view->page, ";", "%s: %s", psc_phrase_ranks(cluster->ranks).text, cost.text);
    }
    end_list(view, clusters);
}

static void add_causes_row(const struct view *view)
{
    const GArray *causes = view->finding->causes;

    if (!causes->len)
        return;
    begin_row(view, "late");
    for (guint i = 0; i < shown(view, causes); i++) {
        const struct psc_cause *cause = &g_array_index(causes, struct psc_cause, i);
        psc_page_add(view->page, ";", "%s: %s%s", psc_phrase_ranks(cause->ranks).text,
                     psc_phrase_percent(100 * cause->share).text, i ? "" : " of the wait");
    }
    end_list(view, causes);
}

static void add_hang_row(const struct view *view)
{
    const GArray *causes = view->finding->causes;

    begin_row(view, "state");
    add_cost(view);
    for (guint i = 0; i < shown(view, causes); i++)
        psc_page_add(view->page, ",", "waiting for %s",
                     psc_phrase_ranks(g_array_index(causes, struct psc_cause, i).ranks).text);
    end_list(view, causes);
}

static void add_cost_row(const struct view *view)
{
    begin_row(view, "cost");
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
static void add_evidence_row(const struct view *view)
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
            begin_row(view, "evidence");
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
static void add_advice_row(const struct view *view, const GPtrArray *findings, guint index)
{
    guint first = index - index % (ADVICE_REACH + 1);

    if (!view->finding->advice)
        return;
    while (!has_same_advice(findings, first, index))
        first++;
    begin_row(view, "advice");
    if (first < index)
        psc_page_add(view->page, "", "As for %u.", first + 1);
    else
        psc_page_add(view->page, "", "%s", view->finding->advice);
    psc_page_end(view->page);
}

void psc_page_add_finding(struct psc_page *page, const struct psc_run *run,
                          const GPtrArray *findings, guint index, enum psc_detail detail)
{
    struct view view = {page, findings->pdata[index], detail, limits_of[detail]};

    add_title(&view, run, index + 1);
    if (detail == PSC_DETAIL_BRIEF) {
        add_brief_row(&view);
        return;
    }
    begin_row(&view, "where");
    add_place(&view, "");
    psc_page_end(page);
    add_stack_row(&view);
    add_parts_row(&view);
    if (psc_finding_is_hang(view.finding)) {
        add_hang_row(&view);
        add_clusters_row(&view);
    } else {
        add_cost_row(&view);
        add_clusters_row(&view);
        add_causes_row(&view);
    }
    add_evidence_row(&view);
    add_advice_row(&view, findings, index);
}

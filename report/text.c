#include "report/text.h"

#include "report/gathered.h"
#include "report/phrase.h"
#include "report/text_classes.h"
#include "report/text_efficiency.h"
#include "report/text_finding.h"

#include <math.h>
#include <string.h>

enum {
    SCREEN_LINES = 30,
    SCREEN_FINDINGS = 5,
    SCREEN_NOTE_LINES = 8,
    TOP_CALLS = 15,
    LONGEST_NAME_IN_TABLE = 40,
};

/* How much of a report to show. */
struct layout {
    guint findings; /* the first so many */
    guint detailed; /* of which the first so many are not brief */
    enum psc_detail detail;
    int note_lines; /* no note starts after so many */
};

/* Should all be refined, they are better than "nothing found". */
static GPtrArray *list_unrefined(const struct psc_report *report)
{
    GPtrArray *findings = g_ptr_array_new();

    for (guint i = 0; i < report->findings->len; i++)
        if (!((const struct psc_finding *)report->findings->pdata[i])->refined)
            g_ptr_array_add(findings, report->findings->pdata[i]);
    if (!findings->len)
        g_ptr_array_extend(findings, report->findings, NULL, NULL);
    return findings;
}

static void add_partial_warning(struct psc_page *page, const struct psc_run *run)
{
    psc_page_begin(page, "psc: ");
    psc_page_add(page, "", "*** partial report ***");
    if (run->exit_status > 0)
        psc_page_add(page, "", "The run ended with status %d.", run->exit_status);
    if (psc_rankset_count(run->lost_ranks) && !psc_run_is_without_mpi(run))
        psc_page_add(page, "", "Data was lost from %s.", psc_phrase_ranks(run->lost_ranks).text);
    else if (run->exit_status <= 0)
        psc_page_add(page, "", "Part of the run was not measured.");
    psc_page_end(page);
}

/* Otherwise run.threads only counts the threads that called MPI. */
static bool has_openmp(const struct psc_report *report)
{
    bool found = isfinite(report->efficiency.omp_parallel);

    for (guint i = 0; !found && i < report->findings->len; i++)
        found = psc_finding_is_openmp(report->findings->pdata[i]);
    return found;
}

static void add_run(struct psc_page *page, const struct psc_report *report)
{
    const struct psc_run *run = &report->run;
    g_autoptr(GString) size = g_string_new(NULL);

    if (isfinite(run->mpi_percent))
        psc_page_add(page, ";", "%s of the time in MPI", psc_phrase_percent(run->mpi_percent).text);
    if (run->jobs > 1)
        g_string_append_printf(size, "%d jobs of up to ", run->jobs);
    if (psc_run_is_without_mpi(run))
        g_string_append(size, psc_phrase_count(run->threads, "thread").text);
    else if (run->threads > 1 && has_openmp(report))
        g_string_append_printf(size, "%s x %s", psc_phrase_count(run->ranks, "rank").text,
                               psc_phrase_count(run->threads, "thread").text);
    else
        g_string_append(size, psc_phrase_count(run->ranks, "rank").text);
    if (isfinite(run->wall_seconds))
        g_string_append_printf(size, ", %s", psc_phrase_seconds(run->wall_seconds).text);
    psc_page_add(page, "", "(%s)", size->str);
}

static void add_verdict(struct psc_page *page, const struct psc_report *report, guint findings)
{
    const struct psc_run *run = &report->run;

    if (!run->complete)
        add_partial_warning(page, run);
    psc_page_begin(page, "psc: ");
    if (!psc_report_is_measured(report)) {
        psc_page_add(page, "", "not measured: no MPI rank %s",
                     run->ranks > 0 ? "delivered data" : "or OpenMP region was seen");
        psc_page_add(page, ",", "so there is no verdict");
        psc_page_end(page);
        return;
    }
    psc_page_add(page, "", "%s",
                 findings ? psc_phrase_count((int)findings, "finding").text : "nothing found");
    if (isfinite(run->threshold))
        psc_page_add(page, "", "above %g%%", run->threshold);
    if (run->phase)
        psc_page_add(page, "", "in the phase \"%s\"", run->phase);
    if (!findings && !run->complete)
        psc_page_add(page, "", "in the part that was measured");
    add_run(page, report);
    psc_page_end(page);
    psc_page_add_efficiency_line(page, report);
}

/* Returns how many were left out. */
static guint add_notes(struct psc_page *page, const GPtrArray *notes, int max_lines)
{
    int first_line = page->lines;
    guint shown = 0;

    for (; shown < notes->len && page->lines - first_line < max_lines; shown++) {
        psc_page_begin(page, "note: ");
        psc_page_add(page, "", "%s", (const char *)notes->pdata[shown]);
        psc_page_end(page);
    }
    return notes->len - shown;
}

/* On one line however long, so that it can be pasted into a shell. */
static void add_pointer(struct psc_page *page, const char *what, const char *path)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+.,/:@%=";
    const char *name = path ? path : "FILE";
    g_autofree char *word = name[strspn(name, plain)] ? g_shell_quote(name) : g_strdup(name);
    g_autofree char *printable = psc_printable(word);

    psc_page_begin(page, "%s: psc_report %s%s", what, *name == '-' ? "./" : "", printable);
    psc_page_end(page);
}

static void add_findings(struct psc_page *page, const struct psc_report *report,
                         const GPtrArray *findings, struct layout layout)
{
    for (guint i = 0; i < layout.findings; i++) {
        if (i <= layout.detailed)
            psc_page_end(page);
        psc_page_add_finding(page, &report->run, findings, i,
                             i < layout.detailed ? layout.detail : PSC_DETAIL_BRIEF);
    }
}

static void add_gathered_waits(struct psc_page *page, const struct psc_report *report)
{
    g_autoptr(GHashTable) waits = psc_report_gathered_waits(report);

    if (!g_hash_table_size(waits))
        return;
    psc_page_end(page);
    psc_page_begin(page, "Waits that a load imbalance explains");
    psc_page_end(page);
    for (guint i = 0; i < report->findings->len; i++)
        if (g_hash_table_contains(waits, report->findings->pdata[i]))
            psc_page_add_gathered_wait(page, &report->run, report->findings->pdata[i]);
}

static void add_summary(struct psc_page *page, const struct psc_report *report,
                        const GPtrArray *findings, struct layout layout)
{
    guint more = findings->len - layout.findings;

    add_verdict(page, report, findings->len);
    add_findings(page, report, findings, layout);
    if (layout.detail == PSC_DETAIL_FULL)
        add_gathered_waits(page, report);
    if (findings->len && (report->run.notes->len || layout.detailed < findings->len))
        psc_page_end(page);
    if (more || layout.detailed < layout.findings) {
        g_autofree char *what = more ? g_strdup_printf("%u more", more) : g_strdup("details");
        add_pointer(page, what, report->path);
    }
    more = add_notes(page, report->run.notes, layout.note_lines);
    if (more)
        add_pointer(page, psc_phrase_count((int)more, "more note").text, report->path);
}

/* Gives up detail before findings, and never the detail of the first. */
static bool shrink(struct layout *layout)
{
    if (layout->detailed > 1)
        layout->detailed--;
    else if (layout->findings > 1)
        layout->findings--;
    else
        return false;
    return true;
}

void psc_report_print_summary(const struct psc_report *report, FILE *stream, int max_findings)
{
    g_autoptr(GPtrArray) findings = list_unrefined(report);
    g_autoptr(GString) text = g_string_new(NULL);
    bool is_one_screen = max_findings <= 0;
    guint count = MIN(findings->len, is_one_screen ? SCREEN_FINDINGS : (guint)max_findings);
    struct layout layout = {count, count, PSC_DETAIL_SUMMARY, INT_MAX};
    struct psc_page page;

    if (is_one_screen)
        layout.note_lines = count ? SCREEN_NOTE_LINES : SCREEN_LINES - SCREEN_NOTE_LINES;
    do {
        page = (struct psc_page){.text = g_string_truncate(text, 0)};
        add_summary(&page, report, findings, layout);
    } while (is_one_screen && page.lines > SCREEN_LINES && shrink(&layout));
    (void)fputs(text->str, stream);
}

static void add_call(struct psc_page *page, const struct psc_call_total *call, bool names_job)
{
    g_autofree char *position = psc_phrase_place(&call->place, LONGEST_NAME_IN_TABLE);
    bool is_known = psc_place_is_known(&call->place);

    psc_page_begin(page, "%9s %13s %8s  ", psc_phrase_seconds(call->seconds).text,
                   psc_phrase_number((double)call->count).text,
                   psc_phrase_bytes((double)call->bytes).text);
    psc_page_add(page, "", "%s%s", call->place.call ? call->place.call : "MPI",
                 is_known ? " in" : "");
    if (is_known)
        psc_page_add(page, "", "%s", position);
    if (names_job)
        psc_page_add(page, ",", "job %d", call->job);
    psc_page_end(page);
}

static void add_call_table(struct psc_page *page, const struct psc_report *report)
{
    const GPtrArray *calls = report->mpi_calls;

    if (!calls->len)
        return;
    psc_page_end(page);
    psc_page_begin(page, "Top MPI calls, summed over the ranks");
    psc_page_end(page);
    psc_page_begin(page, "%9s %13s %8s  %s", "time", "calls", "data", "where");
    psc_page_end(page);
    for (guint i = 0; i < MIN(calls->len, TOP_CALLS); i++)
        add_call(page, calls->pdata[i], report->run.jobs > 1);
    if (calls->len > TOP_CALLS) {
        psc_page_begin(page, "%s with --format=json",
                       psc_phrase_count((int)calls->len - TOP_CALLS, "more call site").text);
        psc_page_end(page);
    }
}

void psc_report_print_text(const struct psc_report *report, FILE *stream)
{
    g_autoptr(GPtrArray) findings = list_unrefined(report);
    g_autoptr(GString) text = g_string_new(NULL);
    struct psc_page page = {.text = text};

    add_summary(&page, report, findings,
                (struct layout){findings->len, findings->len, PSC_DETAIL_FULL, INT_MAX});
    psc_page_add_efficiency_table(&page, report);
    psc_page_add_classes(&page, report);
    add_call_table(&page, report);
    (void)fputs(text->str, stream);
}

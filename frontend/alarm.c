#include "frontend/alarm.h"

#include "frontend/results.h"
#include "frontend/say.h"
#include "report/phrase.h"

enum {
    MAX_PLACES = 3,
    LONGEST_NAME = 48,
};

static void append_hang(GString *text, const struct psc_finding *hang)
{
    g_autofree char *position = psc_phrase_place(&hang->place, LONGEST_NAME);

    g_string_append_printf(text, "%s in %s in %s", psc_phrase_ranks(hang->ranks).text,
                           hang->place.call ? hang->place.call : "MPI", position);
    if (hang->causes->len)
        g_string_append_printf(
            text, ", waiting for %s",
            psc_phrase_ranks(g_array_index(hang->causes, struct psc_cause, 0).ranks).text);
}

/* False if no rank is stuck: the job may be computing. */
static bool announce(const struct psc_summary *summary)
{
    g_autoptr(psc_report) report = psc_report_create();
    g_autoptr(GString) text = g_string_new(NULL);
    guint hangs = 0;

    psc_report_add_results(report, summary, 0, 100, true);
    psc_report_sort(report);
    for (; hangs < report->findings->len && psc_finding_is_hang(report->findings->pdata[hangs]);
         hangs++)
        if (hangs < MAX_PLACES)
            append_hang(g_string_append(text, hangs ? "; " : ""), report->findings->pdata[hangs]);
    if (hangs > MAX_PLACES)
        g_string_append_printf(text, "; %u more", hangs - MAX_PLACES);
    if (hangs)
        psc_say("the program may hang: no MPI call has completed for %s: %s. It is left running.",
                psc_phrase_seconds(summary->quiet_ns / PSC_BILLION).text, text->str);
    return hangs > 0;
}

void psc_alarm_update(bool *raised, const struct psc_branch *branch, double hang_seconds)
{
    bool quiet = psc_branch_quiet_ns(branch) >= hang_seconds * PSC_BILLION;

    if (quiet == *raised)
        return;
    g_autoptr(psc_summary) summary = psc_branch_summary(branch);
    /* Of lost ranks, nobody knows whether they move. */
    if (psc_rankset_count(summary->ranks[PSC_RANKS_LOST]) > 0)
        return;
    if (*raised)
        psc_say("the program has moved on: it did not hang");
    *raised = quiet && announce(summary);
}

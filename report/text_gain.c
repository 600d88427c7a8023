#include "report/text_gain.h"

#include "report/phrase.h"

static struct psc_phrase percent_of_run(const struct psc_view *view, double seconds)
{
    return psc_phrase_percent(100 * seconds / view->run->wall_seconds);
}

void psc_view_add_promise(const struct psc_view *view)
{
    const struct psc_finding *finding = view->finding;
    bool can_balance = finding->balanced_gain_seconds > 0;
    double gain = can_balance ? finding->balanced_gain_seconds : finding->gain_seconds;
    struct psc_phrase amount =
        view->run->wall_seconds > 0 ? percent_of_run(view, gain) : psc_phrase_seconds(gain);

    /* The gain is that of all causes. */
    if (gain > 0 && finding->causes->len > 1 &&
        g_array_index(finding->causes, struct psc_cause, 0).share < 0.8)
        psc_page_add(view->page, ";", "without %s the run gets %s shorter",
                     can_balance ? "the imbalance" : "the wait", amount.text);
    else if (gain > 0)
        psc_page_add(view->page, ";", "%s it and the run gets %s shorter",
                     can_balance ? "balance" : "remove", amount.text);
    else if (gain == 0)
        psc_page_add(view->page, ";", "removing it would not shorten the run");
}

static void add_gain(const struct psc_view *view, double seconds, const char *condition)
{
    if (!(seconds >= 0))
        return;
    if (view->run->wall_seconds > 0)
        psc_page_add(view->page, ";", "%s (%s of the run) %s", psc_phrase_seconds(seconds).text,
                     percent_of_run(view, seconds).text, condition);
    else
        psc_page_add(view->page, ";", "%s %s", psc_phrase_seconds(seconds).text, condition);
}

void psc_view_add_gain_row(const struct psc_view *view)
{
    const struct psc_finding *finding = view->finding;
    bool can_balance = finding->balanced_gain_seconds >= 0;

    if (!(finding->gain_seconds >= 0) && !can_balance)
        return;
    psc_view_begin_row(view, "gain");
    add_gain(view, finding->gain_seconds,
             can_balance || psc_finding_is_imbalance(finding) ? "if the excess work went away"
                                                              : "if its cause went away");
    add_gain(view, finding->balanced_gain_seconds, "if that work were spread evenly");
    psc_page_end(view->page);
}

void psc_view_add_when(const struct psc_view *view)
{
    const struct psc_finding *finding = view->finding;
    struct psc_phrase from = psc_phrase_seconds(finding->from_seconds);
    struct psc_phrase until = psc_phrase_seconds(finding->until_seconds);

    if (finding->phase)
        psc_page_add(view->page, ";", "in the phase \"%s\"", finding->phase);
    if (finding->from_seconds > 0 && finding->until_seconds >= 0)
        psc_page_add(view->page, ";", "only from %s until %s into the run", from.text, until.text);
    else if (finding->from_seconds > 0)
        psc_page_add(view->page, ";", "only from %s into the run on", from.text);
    else if (finding->until_seconds >= 0)
        psc_page_add(view->page, ";", "only in the first %s of the run", until.text);
    if (finding->growth > 0)
        psc_page_add(view->page, ";", "grows to %s times its early cost",
                     psc_phrase_number(finding->growth).text);
}

void psc_view_add_when_row(const struct psc_view *view)
{
    const struct psc_finding *finding = view->finding;

    if (finding->phase || finding->from_seconds > 0 || finding->until_seconds >= 0 ||
        finding->growth > 0) {
        psc_view_begin_row(view, "when");
        psc_view_add_when(view);
        psc_page_end(view->page);
    }
}

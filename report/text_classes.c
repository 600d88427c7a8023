#include "report/text_classes.h"

#include "report/classes.h"
#include "report/phrase.h"

enum {
    MAX_TRAITS = 6,
    LONGEST_NAME = 40,
};

static void add_trait(struct psc_page *page, const struct psc_trait *trait)
{
    const struct psc_place *place = &trait->place;
    g_autofree char *position = psc_phrase_place(place, LONGEST_NAME);
    const char *name = trait->key ? trait->key : trait->name;
    struct psc_finding subject = {.key = trait->key};

    psc_page_begin(page, "   %5s ", psc_phrase_percent(trait->severity).text);
    psc_page_add(page, "", "%s", name ? name : "Unnamed property");
    if (place->call)
        psc_page_add(page, "", "%s %s", psc_finding_is_serial_code(&subject) ? "before" : "at",
                     place->call);
    if (trait->extent == PSC_EXTENT_RUN && !psc_finding_is_launch_check(&subject))
        psc_page_add(page, "", "in several functions");
    else if (psc_place_is_known(place))
        psc_page_add(page, "", "in %s", position);
    if (trait->share < 0.995)
        psc_page_add(page, ",", "on %s of these ranks",
                     psc_phrase_percent(100 * trait->share).text);
    psc_page_end(page);
}

/* As in the list of findings, what others explain is left out, unless it is all there is. */
static void add_traits(struct psc_page *page, const GArray *traits)
{
    guint listed = 0;

    for (guint i = 0; i < traits->len; i++) {
        const struct psc_trait *trait = &g_array_index(traits, struct psc_trait, i);
        if ((!trait->refined || i == 0) && listed++ < MAX_TRAITS)
            add_trait(page, trait);
    }
    if (listed > 0 && listed <= MAX_TRAITS)
        return;
    if (listed)
        psc_page_begin(page, "   %5s %u more with --format=json", "", listed - MAX_TRAITS);
    else
        psc_page_begin(page, "   %5s none of the findings that set the others apart", "");
    psc_page_end(page);
}

void psc_page_add_classes(struct psc_page *page, const struct psc_report *report)
{
    g_autoptr(GPtrArray) classes = psc_report_classes(report);

    if (classes->len < 2)
        return;
    psc_page_end(page);
    psc_page_begin(page, "%s", "");
    psc_page_add(page, "", "Behaviour classes");
    if (report->run.jobs > 1)
        psc_page_add(page, "", "of job %d", ((const struct psc_class *)classes->pdata[0])->job);
    psc_page_end(page);
    for (guint i = 0; i < classes->len; i++) {
        const struct psc_class *class = classes->pdata[i];
        psc_page_begin(page, "%c. ", 'A' + i);
        psc_page_add(page, "", "%s", psc_phrase_ranks(class->ranks).text);
        psc_page_end(page);
        add_traits(page, class->traits);
    }
}

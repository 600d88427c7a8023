#include "report/text_view.h"

#include "report/phrase.h"

struct psc_view psc_view_of(struct psc_page *page, const struct psc_run *run,
                            const struct psc_finding *finding, enum psc_detail detail)
{
    static const struct {
        guint items;
        int name;
    } limits[] = {
        [PSC_DETAIL_BRIEF] = {1, 40},
        [PSC_DETAIL_SUMMARY] = {3, 48},
        [PSC_DETAIL_FULL] = {16, 240},
    };

    return (struct psc_view){page, run, finding, detail, limits[detail].items, limits[detail].name};
}

void psc_view_begin_row(const struct psc_view *view, const char *label)
{
    psc_page_begin(view->page, "   %-10s", label);
}

guint psc_view_shown(const struct psc_view *view, const GArray *list)
{
    return MIN(list->len, view->max_items);
}

void psc_view_end_list(const struct psc_view *view, const GArray *list)
{
    if (list->len > view->max_items)
        psc_page_add(view->page, ";", "%u more", list->len - view->max_items);
    psc_page_end(view->page);
}

void psc_view_add_callers(const struct psc_view *view, const char *mark, const GArray *stack)
{
    for (guint i = 0; i < psc_view_shown(view, stack); i++) {
        g_autofree char *caller =
            psc_phrase_place(&g_array_index(stack, struct psc_place, i), view->longest_name);
        psc_page_add(view->page, i ? "," : mark, "from %s", caller);
    }
    if (stack->len > view->max_items)
        psc_page_add(view->page, ",", "...");
}

/* The words before the position, such as "several MPI calls in"; NULL if there are none. */
static char *introduce(const struct psc_finding *finding)
{
    const char *call = finding->place.call;
    bool is_openmp = psc_finding_is_openmp(finding);
    const char *family = is_openmp ? "OpenMP" : "MPI";

    if (psc_finding_is_serial_code(finding))
        return call ? g_strdup_printf("serial code before %s in", call)
                    : g_strdup("serial code in");
    if (finding->extent == PSC_EXTENT_SITE)
        return call ? g_strdup_printf("%s in", call) : NULL;
    return g_strdup_printf("%s%s %s in", finding->extent == PSC_EXTENT_FUNCTION ? "several " : "",
                           call ? call : family, is_openmp ? "constructs" : "calls");
}

void psc_view_add_place(const struct psc_view *view, const char *mark)
{
    const struct psc_finding *finding = view->finding;
    g_autofree char *position = psc_phrase_place(&finding->place, view->longest_name);
    g_autofree char *introduction = introduce(finding);

    if (psc_finding_is_launch_check(finding))
        return;
    if (finding->extent == PSC_EXTENT_RUN) {
        psc_page_add(view->page, mark, "%s several functions", introduction);
        return;
    }
    if (introduction)
        psc_page_add(view->page, mark, "%s", introduction);
    psc_page_add(view->page, introduction ? "" : mark, "%s",
                 psc_place_is_known(&finding->place) ? position : "an unknown place");
}

#include "frontend/explain.h"

#include "frontend/say.h"

static const char *const headings[PSC_STEP_LISTS] = {"candidates", "requests", "proven"};

/* Several leaves take the same steps, not all in the same experiment. */
static GString *new_texts(const GPtrArray *texts, guint step, enum psc_step_list list,
                          GHashTable *printed)
{
    GString *line = g_string_new(NULL);

    for (guint i = 0; i < texts->len; i++) {
        g_autofree char *entry = g_strdup_printf("%u %d %s", list == PSC_STEP_CANDIDATES ? step : 0,
                                                 list, (const char *)texts->pdata[i]);
        if (g_hash_table_add(printed, (gpointer)psc_intern(entry)))
            g_string_append_printf(line, "%s%s", line->len ? "; " : "",
                                   (const char *)texts->pdata[i]);
    }
    return line;
}

void psc_explain(const struct psc_summary *summary, int job, GHashTable *printed)
{
    static const enum psc_step_list order[] = {PSC_STEP_CANDIDATES, PSC_STEP_PROVEN,
                                               PSC_STEP_REQUESTS};
    g_autofree char *of_job = job ? g_strdup_printf(" of job %d", job) : g_strdup("");

    for (guint step = 0; step < summary->steps->len / PSC_STEP_LISTS; step++) {
        bool announced = false;
        for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
            g_autoptr(GString) line = new_texts(
                summary->steps->pdata[step * PSC_STEP_LISTS + order[i]], step, order[i], printed);
            if (line->len && !announced)
                psc_say("experiment %u%s", step + 1, of_job);
            if (line->len)
                psc_say("  %s: %s", headings[order[i]], line->str);
            announced |= line->len > 0;
        }
    }
}

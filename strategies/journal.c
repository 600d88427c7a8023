#include "strategies/journal.h"

#include "common/hash.h"
#include "proto/segment.h"

enum {
    MAX_STEPS = 64
};

static guint hash_entry(gconstpointer key)
{
    const struct psc_entry *entry = key;

    return (guint)psc_hash((uintptr_t)entry->property + entry->kind,
                           (uintptr_t)entry->place + entry->extent + entry->request);
}

static gboolean entries_equal(gconstpointer left, gconstpointer right)
{
    const struct psc_entry *a = left;
    const struct psc_entry *b = right;

    return a->kind == b->kind && a->property == b->property && a->extent == b->extent &&
           a->place == b->place && a->request == b->request;
}

GHashTable *psc_entries_create(void)
{
    return g_hash_table_new_full(hash_entry, entries_equal, g_free, NULL);
}

void psc_entries_add(GHashTable *entries, const struct psc_entry *entry)
{
    if (!g_hash_table_contains(entries, entry))
        g_hash_table_add(entries, g_memdup2(entry, sizeof *entry));
}

static void clear_step(gpointer element)
{
    struct psc_step *step = element;

    g_ptr_array_unref(step->candidates);
    g_ptr_array_unref(step->requests);
    g_ptr_array_unref(step->proven);
}

void psc_journal_init(struct psc_journal *journal)
{
    journal->written = psc_entries_create();
    journal->steps = g_array_new(false, false, sizeof(struct psc_step));
    g_array_set_clear_func(journal->steps, clear_step);
}

void psc_journal_clear(struct psc_journal *journal)
{
    g_hash_table_unref(journal->written);
    g_array_unref(journal->steps);
}

static const char *name_request(const struct psc_entry *entry)
{
    if (entry->request != PSC_REQUEST_SAMPLES)
        return entry->request == PSC_REQUEST_SIZES ? "message sizes at" : "call stacks at";
    return psc_is_wait(entry->property->cost) ? "faster sampling of the ranks that meet at"
                                              : "faster sampling for";
}

static char *describe(const struct psc_entry *entry)
{
    const char *key = entry->property->key;

    if (!entry->place)
        return entry->extent == PSC_EXTENT_RUN ? g_strdup(key)
                                               : g_strdup_printf("%s in each function", key);
    g_autofree char *where = psc_place_describe(entry->place);
    const char *call = entry->place->call ? entry->place->call : "the code";
    if (entry->kind == PSC_REQUESTED)
        return g_strdup_printf("%s %s in %s, as %s holds", name_request(entry), call, where, key);
    if (entry->kind == PSC_TRIED)
        return g_strdup_printf("%s at each %s in %s", key,
                               psc_is_openmp_cost(entry->property->cost) ? "construct" : "call",
                               where);
    if (entry->extent == PSC_EXTENT_FUNCTION)
        return g_strdup_printf("%s in %s", key, where);
    return g_strdup_printf("%s at %s in %s", key, call, where);
}

static bool is_news(const struct psc_journal *journal, const struct psc_entry *entry,
                    bool with_requests)
{
    return !g_hash_table_contains(journal->written, entry) &&
           (entry->kind != PSC_REQUESTED || with_requests);
}

void psc_journal_write(struct psc_journal *journal, GHashTable *entries, bool with_requests)
{
    guint count = 0;
    g_autofree const struct psc_entry **all =
        (void *)g_hash_table_get_keys_as_array(entries, &count);
    bool has_news = false;

    for (guint i = 0; i < count; i++)
        has_news |= is_news(journal, all[i], with_requests);
    if (!has_news || journal->steps->len == MAX_STEPS)
        return;
    struct psc_step step = {g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new()};
    GPtrArray *lists[] = {
        [PSC_TRIED] = step.candidates, [PSC_REQUESTED] = step.requests, [PSC_PROVEN] = step.proven};
    for (guint i = 0; i < count; i++) {
        if (all[i]->kind != PSC_TRIED && !is_news(journal, all[i], with_requests))
            continue;
        psc_entries_add(journal->written, all[i]);
        g_autofree char *text = describe(all[i]);
        g_ptr_array_add(lists[all[i]->kind], (gpointer)psc_intern(text));
    }
    g_array_append_val(journal->steps, step);
}

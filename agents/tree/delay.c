#include "agents/tree/delay.h"

#include "common/hash.h"

#include <math.h>

enum {
    MAX_BUSY_RANKS = 16
};

void psc_front_add(struct psc_front *front, int octave, const struct psc_rankset *ranks)
{
    for (; front->top < octave; front->top++) {
        psc_rankset_destroy(front->ranks[PSC_FRONT_OCTAVES - 1]);
        for (int i = PSC_FRONT_OCTAVES - 1; i > 0; i--)
            front->ranks[i] = front->ranks[i - 1];
        front->ranks[0] = NULL;
    }
    int below = front->top - octave;
    if (below >= PSC_FRONT_OCTAVES)
        return;
    if (!front->ranks[below])
        front->ranks[below] = psc_rankset_create();
    psc_rankset_add_all(front->ranks[below], ranks);
}

void psc_front_add_rank(struct psc_front *front, int rank, double ns)
{
    g_autoptr(psc_rankset) ranks = psc_rankset_create();

    psc_rankset_add(ranks, rank);
    if (ns >= 1)
        psc_front_add(front, ilogb(fmin(ns, 0x1p62)), ranks);
}

void psc_front_collect(const struct psc_front *front, struct psc_rankset *ranks)
{
    for (int i = 0; i < PSC_FRONT_OCTAVES; i++)
        if (front->ranks[i])
            psc_rankset_add_all(ranks, front->ranks[i]);
}

uint64_t psc_delay_site(const struct psc_place *place, enum psc_metric cost)
{
    const char *texts[] = {place->call, place->function, place->file, place->module};
    uint64_t site = psc_hash(place->offset + place->line, cost);

    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        site = psc_hash_text(site, texts[i] ? texts[i] : "?");
    return site;
}

static guint hash_excess(gconstpointer key)
{
    const struct psc_excess *excess = key;
    uint64_t hash = excess->activity;

    for (size_t i = 0; i < excess->path.depth; i++)
        hash = psc_hash(hash, psc_place_hash(&excess->path.frames[i]));
    return (guint)hash;
}

static gboolean excesses_equal(gconstpointer left, gconstpointer right)
{
    const struct psc_excess *a = left;
    const struct psc_excess *b = right;

    return a->activity == b->activity && a->is_between == b->is_between &&
           psc_paths_equal(&a->path, &b->path);
}

static void destroy_excess(gpointer pointer)
{
    struct psc_excess *excess = pointer;

    psc_rankset_destroy(excess->ranks);
    psc_rankset_destroy(excess->threads);
    g_free(excess);
}

GHashTable *psc_excesses_create(void)
{
    return g_hash_table_new_full(hash_excess, excesses_equal, destroy_excess, NULL);
}

bool psc_excesses_add(GHashTable *excesses, const struct psc_excess *part, guint limit)
{
    struct psc_excess *excess = g_hash_table_lookup(excesses, part);

    if (excess) {
        excess->path.ns += part->path.ns;
        excess->waiting_ns += part->waiting_ns;
        excess->variance += part->variance;
    } else if (g_hash_table_size(excesses) < limit) {
        excess = g_memdup2(part, sizeof *part);
        excess->ranks = psc_rankset_create();
        excess->threads = psc_rankset_create();
        g_hash_table_add(excesses, excess);
    }
    if (excess && part->ranks)
        psc_rankset_add_all(excess->ranks, part->ranks);
    if (excess && part->threads)
        psc_rankset_add_all(excess->threads, part->threads);
    return excess;
}

static void destroy_delay(gpointer pointer)
{
    struct psc_delay *delay = pointer;

    for (int i = 0; i < PSC_FRONT_OCTAVES; i++) {
        psc_rankset_destroy(delay->waiting.ranks[i]);
        psc_rankset_destroy(delay->late.ranks[i]);
    }
    psc_rankset_destroy(delay->partners);
    g_hash_table_unref(delay->excesses);
    g_array_unref(delay->passes);
    g_free(delay);
}

GHashTable *psc_delays_create(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, destroy_delay, NULL);
}

struct psc_delay *psc_summary_delay(struct psc_summary *summary, uint64_t site)
{
    struct psc_delay *delay = g_hash_table_lookup(summary->delays, &site);

    if (delay)
        return delay;
    if (g_hash_table_size(summary->delays) >= PSC_MAX_DELAYS) {
        summary->totals[PSC_TOTAL_CAUSES_LEFT_OUT]++;
        return NULL;
    }
    delay = g_new(struct psc_delay, 1);
    *delay = (struct psc_delay){.site = site,
                                .partners = psc_rankset_create(),
                                .excesses = psc_excesses_create(),
                                .passes = g_array_new(false, false, sizeof(struct psc_pass))};
    g_hash_table_add(summary->delays, delay);
    return delay;
}

void psc_delay_add_pass(struct psc_delay *delay, struct psc_pass pass)
{
    for (guint i = 0; i < delay->passes->len; i++) {
        struct psc_pass *known = &g_array_index(delay->passes, struct psc_pass, i);
        if (known->site == pass.site) {
            known->ns += pass.ns;
            return;
        }
    }
    if (delay->passes->len < PSC_MAX_PASSES)
        g_array_append_val(delay->passes, pass);
}

double psc_delay_settled_ns(const struct psc_delay *delay)
{
    double ns = delay->sums[PSC_DELAY_RECEIVED];
    double onward = 0;

    for (guint i = 0; i < delay->passes->len; i++) {
        const struct psc_pass *pass = &g_array_index(delay->passes, struct psc_pass, i);
        if (pass->site == delay->site)
            ns -= pass->ns;
        else
            onward += pass->ns;
    }
    return fmax(1, fmax(ns, onward));
}

static size_t bit_of(const struct psc_busy_rank *rank, const struct psc_place *place)
{
    return psc_delay_site(place, 0) % (8 * sizeof rank->sites);
}

void psc_busy_rank_add_site(struct psc_busy_rank *rank, const struct psc_place *place)
{
    size_t bit = bit_of(rank, place);

    rank->sites[bit / 8] |= 1U << bit % 8;
}

bool psc_busy_rank_may_call(const struct psc_busy_rank *rank, const struct psc_place *place)
{
    size_t bit = bit_of(rank, place);

    return rank->sites[bit / 8] >> bit % 8 & 1;
}

static int busier_first(gconstpointer left, gconstpointer right)
{
    const struct psc_busy_rank *a = left;
    const struct psc_busy_rank *b = right;

    return a->busy_ns != b->busy_ns ? (a->busy_ns < b->busy_ns) - (a->busy_ns > b->busy_ns)
                                    : a->rank - b->rank;
}

void psc_summary_add_busy_rank(struct psc_summary *summary, const struct psc_busy_rank *rank)
{
    g_array_append_vals(summary->busiest, rank, 1);
    g_array_sort(summary->busiest, busier_first);
    g_array_set_size(summary->busiest, MIN(summary->busiest->len, MAX_BUSY_RANKS));
}

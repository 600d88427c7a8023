#include "agents/leaf/accounts.h"

#include "common/hash.h"

#include <math.h>

enum {
    MAX_ENTRIES = 1 << 18,
    MAX_SUMMARISED = 4096, /* entries */
};

/* Parts of a rank's life, and of a site's samples, below which a summary leaves things out. */
static const double least_site = 0.0005;
static const double least_line = 0.005, least_function = 0.001;

struct entry {
    struct psc_pursuit pursuit;
    double late_ns, waiting_ns, variance;
    struct psc_rankset *ranks, *threads; /* NULL until needed */
};

struct psc_account {
    uint64_t site;
    struct psc_accounts *owner;
    double sums[PSC_DELAY_SUMS];
    double sampled_ns;
    GHashTable *entries;
    GHashTable *excess_by_rank; /* double */
};

struct psc_accounts {
    struct psc_traces *traces;
    GHashTable *all;
    size_t entries;
};

static guint hash_pursuit(gconstpointer key)
{
    const struct psc_pursuit *pursuit = key;

    return (guint)psc_hash((uintptr_t)pursuit->trace + (uintptr_t)pursuit->next,
                           (uintptr_t)pursuit->previous + (uintptr_t)pursuit->call);
}

static gboolean pursuits_equal(gconstpointer left, gconstpointer right)
{
    const struct psc_pursuit *a = left;
    const struct psc_pursuit *b = right;

    return a->trace == b->trace && a->next == b->next && a->previous == b->previous &&
           a->call == b->call && a->activity == b->activity;
}

static void destroy_entry(gpointer pointer)
{
    struct entry *entry = pointer;

    psc_rankset_destroy(entry->ranks);
    psc_rankset_destroy(entry->threads);
    g_free(entry);
}

static void destroy_account(gpointer pointer)
{
    struct psc_account *account = pointer;

    account->owner->entries -= g_hash_table_size(account->entries);
    g_hash_table_unref(account->entries);
    g_hash_table_unref(account->excess_by_rank);
    g_free(account);
}

struct psc_accounts *psc_accounts_create(struct psc_traces *traces)
{
    struct psc_accounts *accounts = g_new(struct psc_accounts, 1);

    *accounts = (struct psc_accounts){
        traces, g_hash_table_new_full(g_int64_hash, g_int64_equal, destroy_account, NULL), 0};
    return accounts;
}

void psc_accounts_destroy(struct psc_accounts *accounts)
{
    if (accounts)
        g_hash_table_unref(accounts->all);
    g_free(accounts);
}

static double size_of(const struct psc_account *account)
{
    return fmax(account->sampled_ns,
                fmax(account->sums[PSC_DELAY_SENT], account->sums[PSC_DELAY_RECEIVED]));
}

static double total_size(const struct psc_accounts *accounts)
{
    GHashTableIter iterator;
    gpointer account;
    double ns = 0;

    for (g_hash_table_iter_init(&iterator, accounts->all);
         g_hash_table_iter_next(&iterator, &account, NULL);)
        ns += size_of(account);
    return ns;
}

static gboolean is_small(gpointer account, gpointer same G_GNUC_UNUSED, gpointer limit)
{
    return size_of(account) <= *(double *)limit;
}

struct psc_account *psc_accounts_find(struct psc_accounts *accounts, uint64_t site)
{
    struct psc_account *account = g_hash_table_lookup(accounts->all, &site);

    if (account)
        return account;
    /* At least half of them go, so that a bottleneck which begins late finds room. */
    if (g_hash_table_size(accounts->all) >= PSC_MAX_DELAYS)
        g_hash_table_foreach_remove(accounts->all, is_small,
                                    &(double){2 * total_size(accounts) / PSC_MAX_DELAYS});
    account = g_new(struct psc_account, 1);
    *account = (struct psc_account){
        .site = site,
        .owner = accounts,
        .entries = g_hash_table_new_full(hash_pursuit, pursuits_equal, destroy_entry, NULL),
        .excess_by_rank = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    g_hash_table_add(accounts->all, account);
    return account;
}

void psc_accounts_forget(struct psc_accounts *accounts, uint64_t site)
{
    g_hash_table_remove(accounts->all, &site);
}

static void add_member(struct psc_rankset **set, int member)
{
    if (!*set)
        *set = psc_rankset_create();
    psc_rankset_add(*set, member);
}

void psc_account_book(const struct psc_booking *booking, struct psc_pursuit pursuit, double ns,
                      double variance, int thread)
{
    struct psc_account *account = booking->account;
    struct entry *entry = g_hash_table_lookup(account->entries, &pursuit);

    if (!entry && account->owner->entries >= MAX_ENTRIES)
        return;
    if (!entry) {
        entry = g_new0(struct entry, 1);
        entry->pursuit = pursuit;
        g_hash_table_add(account->entries, entry);
        account->owner->entries++;
    }
    *(booking->is_late ? &entry->late_ns : &entry->waiting_ns) += booking->weight * ns;
    entry->variance += booking->weight * booking->weight * variance;
    account->sampled_ns += booking->weight * ns;
    if (booking->is_late)
        add_member(&entry->ranks, booking->rank);
    if (booking->is_late && thread >= 0)
        add_member(&entry->threads, thread);
}

void psc_account_add(const struct psc_booking *booking, enum psc_delay_sum sum, double ns)
{
    GHashTable *by_rank = booking->account->excess_by_rank;
    gpointer rank = GINT_TO_POINTER(booking->rank);

    booking->account->sums[sum] += ns;
    if (sum != PSC_DELAY_EXCESS)
        return;
    if (!g_hash_table_contains(by_rank, rank))
        g_hash_table_insert(by_rank, rank, g_new0(double, 1));
    *(double *)g_hash_table_lookup(by_rank, rank) += ns;
}

/* What the rank waited for in that call is passed on. The rest is the call's own doing. */
static double pass_on(struct psc_delay *delay, const struct entry *entry)
{
    const struct psc_site *site = &entry->pursuit.call->site;
    double all = site->metrics.value[PSC_METRIC_MPI_TIME];
    double rest = entry->late_ns;

    for (int metric = 0; all > 0 && metric < PSC_METRIC_COUNT; metric++) {
        double ns = round(entry->late_ns * fmin(1, site->metrics.value[metric] / all));
        if (!psc_is_wait(metric) || ns <= 0)
            continue;
        psc_delay_add_pass(delay, (struct psc_pass){psc_delay_site(site->place, metric), ns});
        rest -= ns;
    }
    return fmax(0, rest);
}

/* What samples leave over can be less than nothing on one side, which adds to the other. */
static struct psc_excess name_entry(const struct psc_accounts *accounts, struct psc_delay *delay,
                                    const struct entry *entry)
{
    const struct psc_pursuit *pursuit = &entry->pursuit;
    struct psc_excess excess = {.activity = pursuit->activity,
                                .waiting_ns =
                                    round(fmax(0, entry->waiting_ns) - fmin(0, entry->late_ns)),
                                .variance = round(entry->variance),
                                .ranks = entry->ranks,
                                .threads = entry->threads};
    double late_ns = fmax(0, entry->late_ns) - fmin(0, entry->waiting_ns);

    if (pursuit->trace) {
        excess.activity = pursuit->trace->activity;
        excess.path = *psc_traces_path(accounts->traces, pursuit->trace);
    } else if (pursuit->call) {
        excess.activity = PSC_ACTIVITY_IN_MPI;
        excess.path = (struct psc_path){.frames[0] = *pursuit->call->site.place, .depth = 1};
        late_ns = pass_on(delay, entry);
    } else {
        excess.is_between = true;
        excess.path.depth = 2;
        excess.path.frames[0] = pursuit->next ? *pursuit->next : (struct psc_place){0};
        excess.path.frames[1] = pursuit->previous ? *pursuit->previous : (struct psc_place){0};
    }
    excess.path.ns = round(late_ns);
    return excess;
}

static double weight_of(const struct psc_excess *excess)
{
    return excess->path.ns + excess->waiting_ns;
}

/* Light lines of a function are put together, and what is still light is left out. */
static void add_excesses(const struct psc_accounts *accounts, const struct psc_account *account,
                         double least_ns, struct psc_delay *delay)
{
    g_autoptr(GHashTable) lines = psc_excesses_create();
    g_autoptr(GHashTable) functions = psc_excesses_create();
    GHashTableIter iterator;
    gpointer each;

    for (g_hash_table_iter_init(&iterator, account->entries);
         g_hash_table_iter_next(&iterator, &each, NULL);) {
        struct psc_excess excess = name_entry(accounts, delay, each);
        psc_excesses_add(lines, &excess, G_MAXUINT);
    }
    for (g_hash_table_iter_init(&iterator, lines);
         g_hash_table_iter_next(&iterator, &each, NULL);) {
        struct psc_excess excess = *(struct psc_excess *)each;
        for (size_t i = 0; !excess.is_between && i < excess.path.depth &&
                           weight_of(&excess) < fmax(least_ns, least_line * account->sampled_ns);
             i++) {
            excess.path.frames[i].line = 0;
            excess.path.frames[i].offset *= !excess.path.frames[i].function;
        }
        psc_excesses_add(functions, &excess, G_MAXUINT);
    }
    for (g_hash_table_iter_init(&iterator, functions);
         g_hash_table_iter_next(&iterator, &each, NULL);)
        if (weight_of(each) >= fmax(least_ns, least_function * account->sampled_ns))
            psc_excesses_add(delay->excesses, each, PSC_MAX_EXCESSES);
}

static void add_account(const struct psc_account *account, struct psc_delay *delay)
{
    GHashTableIter iterator;
    gpointer rank;
    gpointer excess;

    for (int sum = 0; sum < PSC_DELAY_SUMS; sum++)
        delay->sums[sum] += round(account->sums[sum]);
    g_hash_table_iter_init(&iterator, account->excess_by_rank);
    while (g_hash_table_iter_next(&iterator, &rank, &excess)) {
        psc_front_add_rank(&delay->late, GPOINTER_TO_INT(rank), *(double *)excess);
        delay->reach_ns = fmax(delay->reach_ns, round(*(double *)excess));
    }
}

static void add_waits(const struct psc_accounts *accounts, struct psc_rank *rank,
                      const struct psc_profile *profile, enum psc_metric cost,
                      struct psc_summary *summary)
{
    double ns = round(profile->site.metrics.value[cost] * PSC_BILLION);
    struct psc_delay *delay = psc_summary_delay(summary, psc_delay_site(profile->site.place, cost));

    if (!delay)
        return;
    const struct psc_account *account = g_hash_table_lookup(accounts->all, &delay->site);
    const double *excess =
        account ? g_hash_table_lookup(account->excess_by_rank, GINT_TO_POINTER(rank->number))
                : NULL;
    delay->cost = cost;
    delay->place = *profile->site.place;
    delay->sums[PSC_DELAY_WAITED] += ns;
    delay->reach_ns = fmax(delay->reach_ns, ns + (excess ? round(*excess) : 0));
    psc_front_add_rank(&delay->waiting, rank->number, ns);
    for (guint i = 0; i < profile->slots->len; i++) {
        const struct psc_tally *tally =
            psc_rank_slot(rank, g_array_index(profile->slots, guint, i))->tally;
        if (tally)
            psc_rankset_add_all(delay->partners, tally->partners);
    }
}

void psc_accounts_summarise(const struct psc_accounts *accounts, const GPtrArray *ranks,
                            bool with_waits, struct psc_summary *summary)
{
    double least = ranks->len ? least_site * psc_rank_life(ranks->pdata[0]) : 0;
    GHashTableIter iterator;
    gpointer each;

    for (guint r = 0; with_waits && r < ranks->len; r++) {
        struct psc_rank *rank = ranks->pdata[r];
        for (guint i = 0; i < rank->profiles->len; i++) {
            const struct psc_profile *profile = rank->profiles->pdata[i];
            for (int cost = PSC_METRIC_LATE_SENDER; psc_is_wait(cost); cost++)
                if (profile->site.metrics.value[cost] > least)
                    add_waits(accounts, rank, profile, cost, summary);
        }
    }
    double least_entry = total_size(accounts) / MAX_SUMMARISED;
    g_hash_table_iter_init(&iterator, accounts->all);
    while (g_hash_table_iter_next(&iterator, &each, NULL)) {
        const struct psc_account *account = each;
        struct psc_delay *delay = size_of(account) > least * PSC_BILLION
                                      ? psc_summary_delay(summary, account->site)
                                      : NULL;
        if (!delay)
            continue;
        add_account(account, delay);
        add_excesses(accounts, account, least_entry, delay);
    }
}

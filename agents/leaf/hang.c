#include "agents/leaf/hang.h"

#include "agents/leaf/segment.h"

#include <math.h>

/* How long the slot's thread has been there, or 0 if it has only just come or has left. */
static double stuck_seconds(const struct psc_rank *rank, guint index, double limit)
{
    const struct psc_rank_slot *slot = &g_array_index(rank->slots, struct psc_rank_slot, index);
    double blocked = psc_rank_counters(rank, index).unfinished_seconds;
    double polled = (double)(slot->last_poll - slot->first_poll) / PSC_BILLION;
    double since_poll = (double)(rank->now - slot->last_poll) / PSC_BILLION;

    if (blocked >= limit / 2)
        return blocked;
    /* A few failed polls amid a long computation are no loop. */
    return polled >= limit / 2 && since_poll < limit / 2 ? polled : 0;
}

static void add_hang(const struct psc_ledger *ledger, const struct psc_rank *rank,
                     struct psc_profile *profile, double seconds, const struct psc_rankset *awaited,
                     bool on_all)
{
    double phase = fmax(seconds, (double)(rank->now - rank->started) / PSC_BILLION);
    struct psc_result result = {.property = psc_property_find("Hang"),
                                .extent = PSC_EXTENT_SITE,
                                .place = profile->site.place,
                                .verdict = {true, seconds, 100 * seconds / phase, 1},
                                .metrics.value[PSC_METRIC_STUCK_ON_ALL] = on_all,
                                .sites = &(struct psc_site *){&profile->site},
                                .site_count = 1};
    struct psc_merged_finding *finding = psc_ledger_add(ledger, &result);

    if (finding && psc_rankset_count(awaited) > 0)
        psc_rankset_add_all(psc_cause_add(&finding->causes[0], round(seconds * PSC_BILLION)),
                            awaited);
}

void psc_ledger_add_hangs(const struct psc_ledger *ledger, const struct psc_rank *rank,
                          int job_size, double limit)
{
    for (guint i = 0; i < rank->profiles->len && !rank->finalized; i++) {
        struct psc_profile *profile = rank->profiles->pdata[i];
        g_autoptr(psc_rankset) awaited = psc_rankset_create();
        double longest = 0;
        bool on_all = false;
        for (guint each = 0; profile->cost == PSC_METRIC_MPI_TIME && each < profile->slots->len;
             each++) {
            guint index = g_array_index(profile->slots, guint, each);
            double seconds = stuck_seconds(rank, index, limit);
            if (seconds > 0)
                on_all |= psc_segment_add_awaited(
                    rank->segment, g_array_index(rank->slots, struct psc_rank_slot, index).thread,
                    job_size, awaited);
            longest = fmax(longest, seconds);
        }
        if (longest > 0 && g_strcmp0(profile->site.place->call, "MPI_Finalize") == 0) {
            psc_rankset_add_range(awaited, (struct psc_range){0, job_size - 1, 1});
            on_all = true;
        }
        if (longest > 0)
            add_hang(ledger, rank, profile, longest, awaited, on_all);
    }
}

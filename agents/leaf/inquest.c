#include "agents/leaf/inquest.h"

#include "agents/leaf/constructs.h"
#include "common/hash.h"

#include <math.h>

enum {
    /* A leaf looks into one wait for so much waiting on each of its ranks, or 10,000 a second. */
    NS_PER_WAIT_AND_RANK = 100000,
    /* A shorter part of the time since the two met would only add noise. */
    LEAST_WAIT_PARTS = 100,
    /* So many members of a collective call speak for those of other leaves than the late one's. */
    WITNESSES = 256,
    CLOCK_SLACK_NS = 50000,
};

struct interval {
    int64_t from, until;
};

static struct psc_event *event_at(const struct psc_rank *rank, guint index)
{
    return index < rank->history.events->len
               ? &g_array_index(rank->history.events, struct psc_event, index)
               : NULL;
}

static struct psc_moment *moment_in(const struct psc_rank *rank, guint index,
                                    struct interval interval)
{
    struct psc_moment *moment =
        index < rank->history.moments->len
            ? &g_array_index(rank->history.moments, struct psc_moment, index)
            : NULL;

    return moment && moment->time < interval.until ? moment : NULL;
}

static int64_t overlap(const struct psc_event *event, struct interval interval)
{
    return MAX(0, MIN(event->exit, interval.until) - MAX(event->enter, interval.from));
}

static const struct psc_place *place_of(struct psc_rank *rank, const struct psc_event *event)
{
    const struct psc_profile *profile = event ? psc_rank_slot_profile(rank, event->slot) : NULL;

    return profile ? profile->site.place : NULL;
}

static double book_moment(const struct psc_booking *booking, const struct psc_moment *moment,
                          int thread)
{
    double ns = moment->seconds * PSC_BILLION;

    psc_account_book(booking, (struct psc_pursuit){.trace = moment->trace}, ns, ns * ns, thread);
    return ns;
}

/* The time between the event with this index and the one before, as far as it is in the interval.
 */
static void book_stretch(struct psc_booking booking, struct psc_rank *rank, guint next,
                         struct interval interval)
{
    const struct psc_history *history = &rank->history;
    bool is_sampled = history->sampled_since != INT64_MAX;
    int64_t from = is_sampled ? MAX(interval.from, history->sampled_since) : interval.from;
    double rest = (double)(interval.until - from);
    double period = history->period * PSC_BILLION;
    double variance = period * fmin(rest, period / 4);
    const struct psc_moment *moment;

    if (rest <= 0)
        return;
    /* The samples also stand for the moment before sampling began. */
    booking.weight *= fmin(2, (double)(interval.until - interval.from) / rest);
    for (guint i = psc_history_moment_at(history, interval.from);
         (moment = moment_in(rank, i, interval)); i++)
        if (moment->leads)
            rest -= book_moment(&booking, moment, moment->is_late ? moment->thread : -1);
    /* Before the first call that has left a record comes MPI_Init. */
    struct psc_event first = {.slot = rank->has_mpi && !history->events_since ? 0 : PSC_NO_SLOT};
    struct psc_pursuit between = {
        .next = place_of(rank, event_at(rank, next)),
        .previous = place_of(rank, next ? event_at(rank, next - 1) : &first),
        .activity = is_sampled ? PSC_ACTIVITY_OFF_CPU : PSC_ACTIVITY_UNKNOWN};
    psc_account_book(&booking, between, rest, variance, -1);
}

/* All that lies between the long calls. */
static void book_work(const struct psc_booking *booking, struct psc_rank *rank,
                      struct interval interval)
{
    int64_t from = MAX(interval.from, rank->history.events_since);

    if (booking->weight == 0)
        return;
    for (guint i = psc_history_event_at(&rank->history, from); from < interval.until; i++) {
        const struct psc_event *event = event_at(rank, i);
        int64_t until = event ? MIN(event->enter, interval.until) : interval.until;
        book_stretch(*booking, rank, i, (struct interval){from, until});
        from = event ? event->exit : until;
    }
}

/* Time in long calls, other than those for `peer`. If `booking` is given, they are booked too. */
static int64_t time_in_calls(struct psc_rank *rank, struct interval interval, int peer,
                             const struct psc_booking *booking)
{
    const struct psc_event *event;
    int64_t ns = 0;

    for (guint i = psc_history_event_at(&rank->history, interval.from);
         (event = event_at(rank, i)) && event->enter < interval.until; i++) {
        int64_t part = event->peer == peer ? 0 : overlap(event, interval);
        const struct psc_profile *call =
            booking && part ? psc_rank_slot_profile(rank, event->slot) : NULL;
        if (call)
            psc_account_book(booking, (struct psc_pursuit){.call = call}, (double)part, 0, -1);
        ns += part;
    }
    return ns;
}

/* Marks so much of the work before the arrival as waited for. Returns how much was not yet. */
static int64_t charge_work(const struct psc_rank *rank, int64_t arrival, int64_t ns)
{
    guint index = psc_history_event_at(&rank->history, arrival - MIN(ns / 8, CLOCK_SLACK_NS) - 1);
    int64_t fresh = 0;

    for (struct psc_event *event; ns > 0 && (event = event_at(rank, index)); index--) {
        int64_t part = index ? MIN(ns, event->enter - event_at(rank, index - 1)->exit) : ns;
        fresh += MAX(0, part - event->charged);
        event->charged = MAX(event->charged, part);
        ns -= part;
    }
    return fresh + ns;
}

static bool is_witness(const struct psc_inquest *inquest, const struct psc_match *match)
{
    uint32_t stride = 1 + (inquest->intake->job_size - 1) / WITNESSES;

    return !psc_is_collective(match->wait->partner) ||
           match->wait->partner == PSC_PARTNER_CONTRIBUTORS ||
           g_hash_table_contains(inquest->by_number, GINT_TO_POINTER(match->late)) ||
           psc_hash(0, (uint64_t)match->wait->rank->number) % stride == 0;
}

/* Sampling begins a moment after the rank. Where it never does, the calls still tell something. */
static bool is_covered(const struct psc_rank *rank, struct interval interval)
{
    return rank->threads.problem ||
           rank->history.sampled_since <= interval.from + (interval.until - interval.from) / 4;
}

static uint64_t site_of(struct psc_profile *profile, enum psc_metric cost)
{
    if (profile->delay_cost != cost || !profile->delay_site)
        profile->delay_site = psc_delay_site(profile->site.place, profile->delay_cost = cost);
    return profile->delay_site;
}

void psc_inquest_open(const struct psc_match *match, void *context)
{
    const struct psc_inquest *inquest = context;
    struct psc_rank *rank = match->wait->rank;
    struct psc_profile *profile = psc_rank_slot_profile(rank, match->wait->slot);
    struct interval before = {CLAMP(match->met, rank->joined, match->from), match->from};
    double ns = (double)(match->until - match->from) * match->weight;
    /* The longer a wait, the likelier it is chosen. All members of a call choose alike. */
    double chance = fmin(1, ns / NS_PER_WAIT_AND_RANK / inquest->ranks->len);

    if (!profile || match->late == rank->number ||
        (uint32_t)match->late >= inquest->intake->job_size ||
        rank->scope.excludes[rank->segment->slots[match->wait->slot].context] ||
        ns * LEAST_WAIT_PARTS < (double)(match->until - before.from) ||
        ldexp((double)psc_hash(1, match->wait->id), -64) >= chance || !is_witness(inquest, match))
        return;
    struct psc_charge charge = {.site = site_of(profile, match->metric),
                                .late = (uint32_t)match->late,
                                .waiter = (uint32_t)rank->number,
                                .since = before.from,
                                .until = match->until,
                                .wait_ns = match->until - match->from,
                                .mpi_ns = time_in_calls(rank, before, match->late, NULL),
                                .weight = (float)(match->weight / chance),
                                .sample_weight =
                                    is_covered(rank, (struct interval){before.from, match->until})
                                        ? (float)(1 / chance)
                                        : 0,
                                .stops_all = match->wait->stops_all,
                                .is_urgent = profile->site.requests & PSC_REQUEST_SAMPLES};
    struct psc_booking booking = {psc_accounts_find(inquest->accounts, charge.site), rank->number,
                                  false, charge.sample_weight};
    book_work(&booking, rank, before);
    psc_account_add(&booking, PSC_DELAY_SENT, ns / chance);
    psc_courier_charge(inquest->intake->courier, &charge);
}

/* Where the late rank was itself waiting for the other one, the two cancel out. */
void psc_inquest_answer(const struct psc_inquest *inquest, const struct psc_charge *charge)
{
    struct psc_rank *rank = g_hash_table_lookup(inquest->by_number, GUINT_TO_POINTER(charge->late));
    struct psc_booking booking = {rank ? psc_accounts_find(inquest->accounts, charge->site) : NULL,
                                  (int)charge->late, true, charge->sample_weight};
    struct interval interval = {charge->since, charge->until};

    if (!booking.account || charge->wait_ns <= 0)
        return;
    if (charge->is_urgent)
        psc_threads_hurry(&rank->threads, rank->now);
    int64_t in_mpi = time_in_calls(rank, interval, (int)charge->waiter, NULL);
    int64_t passed = CLAMP(in_mpi - MAX(0, charge->mpi_ns), 0, charge->wait_ns);
    double excess =
        (double)charge_work(rank, charge->until, charge->wait_ns - passed) * charge->weight;
    book_work(&booking, rank, interval);
    psc_account_add(&booking, PSC_DELAY_RECEIVED, (double)charge->wait_ns * charge->weight);
    psc_account_add(&booking, PSC_DELAY_EXCESS, excess);
    psc_account_add(&booking, PSC_DELAY_STOPPING, charge->stops_all ? excess : 0);
    if (passed > 0) {
        booking.weight = (double)passed / (double)in_mpi * charge->weight;
        time_in_calls(rank, interval, (int)charge->waiter, &booking);
    }
}

/* The late thread against the mean of the others. From now on it also stands for the rank. */
static void book_team(struct psc_booking late, struct psc_rank *rank, struct interval interval,
                      unsigned thread, unsigned team)
{
    struct psc_booking others = {late.account, late.rank, false, 1.0 / MAX(1, (int)team - 1)};
    struct psc_moment *moment;

    for (guint i = psc_history_moment_at(&rank->history, interval.from);
         (moment = moment_in(rank, i, interval)); i++) {
        moment->leads = moment->is_late = moment->thread == thread;
        if (late.account && moment->trace->activity == PSC_ACTIVITY_COMPUTING)
            book_moment(moment->is_late ? &late : &others, moment, moment->thread);
    }
}

static struct psc_booking open_account(const struct psc_inquest *inquest,
                                       const struct psc_rank *rank, struct psc_profile *profile)
{
    return (struct psc_booking){
        psc_accounts_find(inquest->accounts, site_of(profile, profile->cost)), rank->number, true,
        1};
}

void psc_inquest_add_stretch(const struct psc_inquest *inquest, struct psc_rank *rank,
                             const struct psc_record *record)
{
    struct psc_profile *profile = psc_constructs_profile(rank, record->slot);
    struct interval interval = {psc_ticks_to_time(rank->scale, record->id),
                                psc_ticks_to_time(rank->scale, record->exit)};

    if (!profile)
        return;
    const struct psc_construct *construct = &rank->segment->constructs[record->slot];
    struct psc_booking booking = open_account(inquest, rank, profile);
    if (rank->scope.excludes[construct->context])
        booking.account = NULL;
    if (profile->cost != PSC_METRIC_OMP_SERIAL)
        book_team(booking, rank, interval, record->peer, construct->threads);
    else if (booking.account)
        book_work(&booking, rank, interval);
}

void psc_inquest_summarise(const struct psc_inquest *inquest, bool with_waits,
                           struct psc_summary *summary)
{
    uint64_t tail = 0;

    for (guint i = 0; i < inquest->ranks->len; i++) {
        struct psc_rank *rank = inquest->ranks->pdata[i];
        uint64_t since = rank->segment->serial.since;
        if (!since || !rank->constructs->len)
            continue;
        struct psc_booking booking = open_account(inquest, rank, psc_constructs_tail(rank));
        tail = psc_constructs_tail(rank)->delay_site;
        book_work(&booking, rank,
                  (struct interval){psc_ticks_to_time(rank->scale, since), rank->now});
    }
    psc_accounts_summarise(inquest->accounts, inquest->ranks, with_waits, summary);
    psc_accounts_forget(inquest->accounts, tail);
}

/* Delays and busy ranks in a summary's message. */
#include "agents/tree/arena.h"
#include "agents/tree/delay.h"
#include "agents/tree/summary_wire.h"

#include <math.h>

enum {
    MAX_OCTAVE = 62
};

static Psc__Front *pack_front(const struct psc_front *front, GPtrArray *arena)
{
    Psc__Front *message = psc_arena_message(arena, &psc__front__descriptor);

    message->top = front->top;
    message->n_ranks = PSC_FRONT_OCTAVES;
    message->ranks = psc_arena_allocate(arena, PSC_FRONT_OCTAVES, sizeof *message->ranks);
    for (int i = 0; i < PSC_FRONT_OCTAVES; i++)
        if (front->ranks[i])
            message->ranks[i] = psc_arena_ranks(arena, front->ranks[i]);
    return message;
}

static void add_front(struct psc_front *front, const Psc__Front *message, int job_size)
{
    for (int i = 0; i < (int)MIN(message->n_ranks, PSC_FRONT_OCTAVES); i++) {
        g_autoptr(psc_rankset) ranks = psc_rankset_create();
        psc_wire_add_ranks(ranks, message->ranks[i], job_size);
        psc_front_add(front, CLAMP(message->top, 0, MAX_OCTAVE) - i, ranks);
    }
}

static Psc__Excess *pack_excess(const struct psc_excess *excess, GPtrArray *arena)
{
    Psc__Excess *message = psc_arena_message(arena, &psc__excess__descriptor);

    message->activity = excess->activity;
    message->is_between = excess->is_between;
    message->path = psc_wire_pack_path(&excess->path, arena);
    message->waiting_ns = excess->waiting_ns;
    message->variance = excess->variance;
    message->ranks = psc_arena_ranks(arena, excess->ranks);
    message->threads = psc_arena_ranks(arena, excess->threads);
    return message;
}

static void add_excess(struct psc_summary *summary, struct psc_delay *delay,
                       const Psc__Excess *message)
{
    guint before = g_hash_table_size(delay->excesses);
    g_autoptr(psc_rankset) ranks = psc_rankset_create();
    g_autoptr(psc_rankset) threads = psc_rankset_create();
    struct psc_excess excess = {message->activity <= PSC_ACTIVITY_IN_OPENMP ? message->activity : 0,
                                message->is_between,
                                psc_wire_read_path(message->path),
                                psc_wire_sane(message->waiting_ns),
                                psc_wire_sane(message->variance),
                                ranks,
                                threads};

    psc_wire_add_ranks(ranks, message->ranks, summary->job_size);
    psc_wire_add_ranks(threads, message->threads, PSC_MAX_TEAM);
    summary->totals[PSC_TOTAL_CAUSES_LEFT_OUT] += !psc_excesses_add(
        delay->excesses, &excess, summary->excesses < PSC_MAX_ALL_EXCESSES ? PSC_MAX_EXCESSES : 0);
    summary->excesses += g_hash_table_size(delay->excesses) - before;
}

static Psc__Delay *pack_delay(struct psc_delay *delay, GPtrArray *arena)
{
    Psc__Delay *message = psc_arena_message(arena, &psc__delay__descriptor);
    GHashTableIter iterator;
    gpointer excess;

    message->site = delay->site;
    message->cost = delay->cost;
    message->place = psc_wire_pack_place(&delay->place, arena);
    message->sums = delay->sums;
    message->n_sums = PSC_DELAY_SUMS;
    message->reach_ns = delay->reach_ns;
    message->waiting = pack_front(&delay->waiting, arena);
    message->late = pack_front(&delay->late, arena);
    message->partners = psc_arena_ranks(arena, delay->partners);
    message->excesses = psc_arena_list(arena, g_hash_table_size(delay->excesses));
    g_hash_table_iter_init(&iterator, delay->excesses);
    while (g_hash_table_iter_next(&iterator, &excess, NULL))
        message->excesses[message->n_excesses++] = pack_excess(excess, arena);
    message->n_passed_sites = message->n_passed_ns = delay->passes->len;
    message->passed_sites = psc_arena_allocate(arena, delay->passes->len, sizeof(uint64_t));
    message->passed_ns = psc_arena_allocate(arena, delay->passes->len, sizeof(double));
    for (guint i = 0; i < delay->passes->len; i++) {
        message->passed_sites[i] = g_array_index(delay->passes, struct psc_pass, i).site;
        message->passed_ns[i] = g_array_index(delay->passes, struct psc_pass, i).ns;
    }
    return message;
}

static void add_delay(struct psc_summary *summary, const Psc__Delay *message)
{
    struct psc_delay *delay = psc_summary_delay(summary, message->site);

    if (!delay)
        return;
    if (psc_is_wait(message->cost)) {
        delay->cost = message->cost;
        delay->place = psc_wire_read_place(message->place);
    }
    for (size_t i = 0; i < MIN(message->n_sums, PSC_DELAY_SUMS); i++)
        delay->sums[i] += psc_wire_sane(message->sums[i]);
    delay->reach_ns = fmax(delay->reach_ns, psc_wire_sane(message->reach_ns));
    add_front(&delay->waiting, message->waiting, summary->job_size);
    add_front(&delay->late, message->late, summary->job_size);
    psc_wire_add_ranks(delay->partners, message->partners, summary->job_size);
    for (size_t i = 0; i < message->n_excesses; i++)
        add_excess(summary, delay, message->excesses[i]);
    for (size_t i = 0; i < MIN(message->n_passed_sites, message->n_passed_ns); i++)
        psc_delay_add_pass(delay, (struct psc_pass){message->passed_sites[i],
                                                    psc_wire_sane(message->passed_ns[i])});
}

void psc_wire_pack_delays(const struct psc_summary *summary, Psc__Summary *message,
                          GPtrArray *arena)
{
    GHashTableIter iterator;
    gpointer delay;

    message->delays = psc_arena_list(arena, g_hash_table_size(summary->delays));
    g_hash_table_iter_init(&iterator, summary->delays);
    while (g_hash_table_iter_next(&iterator, &delay, NULL))
        message->delays[message->n_delays++] = pack_delay(delay, arena);
    message->busiest = psc_arena_list(arena, summary->busiest->len);
    for (guint i = 0; i < summary->busiest->len; i++) {
        struct psc_busy_rank *rank = &g_array_index(summary->busiest, struct psc_busy_rank, i);
        Psc__BusyRank *packed = psc_arena_message(arena, &psc__busy_rank__descriptor);
        packed->rank = (uint32_t)rank->rank;
        packed->is_sampled = rank->is_sampled;
        packed->busy_ns = rank->busy_ns;
        packed->sites = (ProtobufCBinaryData){sizeof rank->sites, rank->sites};
        message->busiest[message->n_busiest++] = packed;
    }
}

void psc_wire_add_delays(struct psc_summary *summary, const Psc__Summary *message)
{
    for (size_t i = 0; i < message->n_delays; i++)
        add_delay(summary, message->delays[i]);
    for (size_t i = 0; i < message->n_busiest; i++) {
        const Psc__BusyRank *packed = message->busiest[i];
        struct psc_busy_rank rank = {.rank = (int)packed->rank,
                                     .is_sampled = packed->is_sampled,
                                     .busy_ns = psc_wire_sane(packed->busy_ns)};
        if (packed->rank >= (uint32_t)summary->job_size || packed->sites.len != sizeof rank.sites)
            continue;
        memcpy(rank.sites, packed->sites.data, sizeof rank.sites);
        psc_summary_add_busy_rank(summary, &rank);
    }
}

/* Makes summaries by hand, in seconds, and sends them up as an agent would. */
#ifndef PSC_TESTS_UNIT_SUMMARIES_H
#define PSC_TESTS_UNIT_SUMMARIES_H

#include "agents/tree/arena.h"
#include "agents/tree/delay.h"
#include "agents/tree/summary_wire.h"
#include "tests/unit/unit.h"

#include <math.h>

static inline void send_up(struct psc_summary *parent, const struct psc_summary *child)
{
    g_autoptr(GPtrArray) arena = psc_arena_create();
    const Psc__Summary *message = psc_summary_pack(child, arena);
    g_autofree uint8_t *bytes = g_malloc(psc__summary__get_packed_size(message));
    Psc__Summary *received = psc__summary__unpack(NULL, psc__summary__pack(message, bytes), bytes);

    psc_summary_add(parent, received);
    psc__summary__free_unpacked(received, NULL);
}

static inline void assert_ranks(const struct psc_rankset *ranks, const char *expected)
{
    g_autofree char *text = psc_rankset_format(ranks);

    assert_string_equal(text, expected);
}

/* Unlike cmocka's own, this fails for NAN. */
#define assert_near(value, expected, error)                                                        \
    do {                                                                                           \
        assert_false(isnan(value));                                                                \
        assert_float_equal(value, expected, error);                                                \
    } while (0)

static inline struct psc_place call_at(unsigned line)
{
    return (struct psc_place){
        .call = psc_intern("MPI_Recv"), .function = psc_intern("exchange"), .line = line};
}

/* The late senders of the call at this line. */
static inline struct psc_delay *delay_at(struct psc_summary *summary, unsigned line)
{
    struct psc_place place = call_at(line);
    struct psc_delay *delay =
        psc_summary_delay(summary, psc_delay_site(&place, PSC_METRIC_LATE_SENDER));

    delay->cost = PSC_METRIC_LATE_SENDER;
    delay->place = place;
    return delay;
}

/* Waits whose charges have all arrived. */
static inline void add_waits(struct psc_delay *delay, double seconds)
{
    for (int sum = PSC_DELAY_WAITED; sum <= PSC_DELAY_RECEIVED; sum++)
        delay->sums[sum] += seconds * PSC_BILLION;
}

static inline void pass_on(struct psc_delay *delay, const struct psc_delay *onward, double seconds)
{
    psc_delay_add_pass(delay, (struct psc_pass){onward->site, seconds * PSC_BILLION});
}

/* `stack` names functions, innermost first, with spaces between. */
static inline struct psc_excess excess_in(const char *stack, double late, double waiting)
{
    g_auto(GStrv) names = g_strsplit(stack, " ", PSC_PATH_FRAMES);
    struct psc_excess excess = {.activity = PSC_ACTIVITY_COMPUTING,
                                .path.ns = late * PSC_BILLION,
                                .waiting_ns = waiting * PSC_BILLION};

    for (; names[excess.path.depth]; excess.path.depth++)
        excess.path.frames[excess.path.depth] =
            (struct psc_place){.function = psc_intern(names[excess.path.depth]), .line = 1};
    return excess;
}

static inline void add_excess(struct psc_delay *delay, struct psc_excess excess,
                              const char *late_ranks)
{
    g_autoptr(psc_rankset) ranks = psc_rankset_parse(late_ranks, NULL);

    excess.ranks = ranks;
    psc_excesses_add(delay->excesses, &excess, PSC_MAX_EXCESSES);
}

#endif

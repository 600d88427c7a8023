/* Delays and busy ranks add up alike in any order, and their messages are not trusted. */
#include "tests/unit/summaries.h"

enum {
    RANKS = 200,
    SITES = 5,
    SEEDS = 10,
};

static const char *const stacks[] = {"solve main", "refine main", "helper solve main", "main"};

/* Whole seconds, so that sums are exact. */
static void add_rank(struct psc_summary *summary, int rank)
{
    GRand *random = g_rand_new_with_seed((guint32)rank);
    struct psc_delay *delay = delay_at(summary, (unsigned)g_rand_int_range(random, 0, SITES));
    struct psc_busy_rank busy = {.rank = rank, .busy_ns = g_rand_int_range(random, 0, 20)};
    double seconds = 1 << g_rand_int_range(random, 0, 10);
    g_autofree char *own = g_strdup_printf("%d", rank);

    add_waits(delay, seconds);
    delay->reach_ns = fmax(delay->reach_ns, seconds * PSC_BILLION);
    psc_front_add_rank(rank % 2 ? &delay->late : &delay->waiting, rank, seconds * PSC_BILLION);
    psc_rankset_add(delay->partners, (rank + 1) % RANKS);
    struct psc_excess excess = excess_in(stacks[rank % G_N_ELEMENTS(stacks)], seconds, rank);
    excess.variance = rank;
    add_excess(delay, excess, own);
    pass_on(delay, delay_at(summary, (unsigned)g_rand_int_range(random, 0, SITES)), seconds);
    psc_busy_rank_add_site(&busy, &delay->place);
    psc_summary_add_busy_rank(summary, &busy);
    g_rand_free(random);
}

/* Of a subtree of any shape. */
static struct psc_summary *merge(const int *ranks, int count, GRand *random)
{
    struct psc_summary *summary = psc_summary_create();

    if (count == 1)
        add_rank(summary, ranks[0]);
    for (int done = 0, share = 0; count > 1 && done < count; done += share) {
        share = g_rand_int_range(random, 1, count - done + 1);
        g_autoptr(psc_summary) child = merge(ranks + done, share, random);
        send_up(summary, child);
    }
    return summary;
}

static char *ranks_of(const struct psc_front *front)
{
    g_autoptr(psc_rankset) ranks = psc_rankset_create();

    psc_front_collect(front, ranks);
    return psc_rankset_format(ranks);
}

static void assert_same_fronts(const struct psc_front *a, const struct psc_front *b)
{
    g_autofree char *left = ranks_of(a);
    g_autofree char *right = ranks_of(b);

    assert_int_equal(a->top, b->top);
    assert_string_equal(left, right);
}

static void assert_has_excess(gpointer key, gpointer value G_GNUC_UNUSED, gpointer others)
{
    const struct psc_excess *excess = key;
    const struct psc_excess *other = g_hash_table_lookup(others, excess);

    assert_non_null(other);
    assert_true(other->path.ns == excess->path.ns && other->waiting_ns == excess->waiting_ns &&
                other->variance == excess->variance);
    assert_int_equal(psc_rankset_compare(other->ranks, excess->ranks), 0);
}

static double passed_to(const struct psc_delay *delay, uint64_t site)
{
    for (guint i = 0; i < delay->passes->len; i++)
        if (g_array_index(delay->passes, struct psc_pass, i).site == site)
            return g_array_index(delay->passes, struct psc_pass, i).ns;
    return 0;
}

static void assert_same_at(struct psc_summary *left, struct psc_summary *right, unsigned line)
{
    const struct psc_delay *a = delay_at(left, line);
    const struct psc_delay *b = g_hash_table_lookup(right->delays, &a->site);

    assert_true(a->cost == b->cost && psc_place_equal(&a->place, &b->place));
    assert_true(a->reach_ns > 0 && a->reach_ns == b->reach_ns);
    assert_memory_equal(a->sums, b->sums, sizeof a->sums);
    assert_same_fronts(&a->waiting, &b->waiting);
    assert_same_fronts(&a->late, &b->late);
    assert_int_equal(psc_rankset_compare(a->partners, b->partners), 0);
    assert_int_equal(g_hash_table_size(a->excesses), g_hash_table_size(b->excesses));
    g_hash_table_foreach(a->excesses, assert_has_excess, b->excesses);
    for (unsigned onward = 0; onward < SITES; onward++) {
        uint64_t site = delay_at(left, onward)->site;
        assert_true(passed_to(a, site) == passed_to(b, site));
    }
}

static void assert_same_busiest(const GArray *left, const GArray *right)
{
    assert_int_equal(left->len, right->len);
    for (guint i = 0; i < left->len; i++) {
        const struct psc_busy_rank *a = &g_array_index(left, struct psc_busy_rank, i);
        const struct psc_busy_rank *b = &g_array_index(right, struct psc_busy_rank, i);
        assert_true(a->rank == b->rank && a->busy_ns == b->busy_ns);
        assert_memory_equal(a->sites, b->sites, sizeof a->sites);
    }
}

TEST(any_order_and_any_tree_give_the_same_delays)
{
    g_autoptr(psc_summary) expected = psc_summary_create();
    int ranks[RANKS] = {0};

    for (int rank = 0; rank < RANKS; rank++)
        add_rank(expected, rank);
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        GRand *random = g_rand_new_with_seed(seed);
        for (int rank = 0; rank < RANKS; rank++) {
            int other = g_rand_int_range(random, 0, rank + 1);
            ranks[rank] = ranks[other];
            ranks[other] = rank;
        }
        g_autoptr(psc_summary) merged = merge(ranks, RANKS, random);
        for (unsigned line = 0; line < SITES; line++)
            assert_same_at(expected, merged, line);
        assert_same_busiest(expected->busiest, merged->busiest);
        g_rand_free(random);
    }
}

TEST(a_front_has_all_ranks_from_a_quarter_of_the_most_and_none_below_an_eighth)
{
    for (int most = 1000; most < 2000; most += 37) {
        g_autoptr(psc_summary) summary = psc_summary_create();
        struct psc_front *front = &delay_at(summary, 0)->late;
        psc_front_add_rank(front, 0, most / 8.001);
        psc_front_add_rank(front, 1, most / 4.0);
        psc_front_add_rank(front, 2, most);
        psc_front_add_rank(front, 3, 0);
        g_autofree char *ranks = ranks_of(front);
        assert_string_equal(ranks, "1-2");
    }
}

TEST(the_late_side_does_not_erase_the_place_that_the_waiting_side_has_told)
{
    g_autoptr(psc_summary) waiting = psc_summary_create();
    g_autoptr(psc_summary) late = psc_summary_create();
    g_autoptr(psc_summary) root = psc_summary_create();
    uint64_t site = delay_at(waiting, 7)->site;

    psc_summary_delay(late, site)->sums[PSC_DELAY_RECEIVED] = 5;
    send_up(root, waiting);
    send_up(root, late);
    const struct psc_delay *delay = psc_summary_delay(root, site);
    assert_int_equal(delay->place.line, 7);
    assert_int_equal(delay->cost, PSC_METRIC_LATE_SENDER);
    assert_true(delay->sums[PSC_DELAY_RECEIVED] == 5);
}

TEST(senseless_numbers_and_ranks_beyond_the_job_are_left_out)
{
    g_autoptr(psc_summary) child = psc_summary_create();
    g_autoptr(psc_summary) root = psc_summary_create();
    struct psc_delay *sent = delay_at(child, 0);

    root->job_size = 4;
    sent->sums[PSC_DELAY_WAITED] = NAN;
    sent->sums[PSC_DELAY_SENT] = -1;
    sent->reach_ns = INFINITY;
    psc_rankset_add(sent->partners, 4);
    psc_front_add_rank(&sent->late, 4, 1);
    sent->late.top = G_MAXINT;
    psc_summary_add_busy_rank(child, &(struct psc_busy_rank){.rank = 4});
    send_up(root, child);
    const struct psc_delay *delay = delay_at(root, 0);
    g_autofree char *late = ranks_of(&delay->late);
    assert_true(delay->sums[PSC_DELAY_WAITED] == 0 && delay->sums[PSC_DELAY_SENT] == 0);
    assert_true(isfinite(delay->reach_ns));
    assert_ranks(delay->partners, "");
    assert_string_equal(late, "");
    assert_int_equal(root->busiest->len, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_order_and_any_tree_give_the_same_delays),
        cmocka_unit_test(a_front_has_all_ranks_from_a_quarter_of_the_most_and_none_below_an_eighth),
        cmocka_unit_test(the_late_side_does_not_erase_the_place_that_the_waiting_side_has_told),
        cmocka_unit_test(senseless_numbers_and_ranks_beyond_the_job_are_left_out),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "agents/tree/gathering.h"

#include "agents/tree/arena.h"
#include "tests/unit/unit.h"

enum {
    LEAVES = 4,
    MEMBERS = 24,
    ID = 7,
};

struct tree {
    struct psc_gatherings *root, *leaves[LEAVES];
};

/* Each leaf's clock is another 1000 ns behind the root's. */
static struct psc_time_shift shift_of(int leaf)
{
    return (struct psc_time_shift){INT64_C(1000) * leaf, 5};
}

static struct tree plant(void)
{
    struct tree tree = {.root = psc_gatherings_create()};

    for (int leaf = 0; leaf < LEAVES; leaf++)
        tree.leaves[leaf] = psc_gatherings_create();
    return tree;
}

static void fell(struct tree *tree)
{
    psc_gatherings_destroy(tree->root);
    for (int leaf = 0; leaf < LEAVES; leaf++)
        psc_gatherings_destroy(tree->leaves[leaf]);
}

static void exchange(struct tree *tree)
{
    g_autoptr(GPtrArray) arena = psc_arena_create();
    g_autoptr(GArray) down = g_array_new(false, false, sizeof(struct psc_answer));

    for (int leaf = 0; leaf < LEAVES; leaf++) {
        g_autoptr(GPtrArray) up = g_ptr_array_new();
        psc_gatherings_collect(tree->leaves[leaf], shift_of(leaf), arena, up, NULL);
        psc_gatherings_from_child(
            tree->root, &(Psc__Gatherings){.n_items = up->len, .items = (void *)up->pdata},
            1 << leaf);
    }
    psc_gatherings_collect(tree->root, (struct psc_time_shift){0}, arena, NULL, down);
    for (guint i = 0; i < down->len; i++) {
        struct psc_answer *answer = &g_array_index(down, struct psc_answer, i);
        for (int leaf = 0; leaf < LEAVES; leaf++)
            if (answer->askers >> leaf & 1)
                psc_gatherings_from_parent(
                    tree->leaves[leaf], &(Psc__Gatherings){.n_items = 1, .items = &answer->outcome},
                    shift_of(leaf));
    }
}

static void enter(struct tree *tree, uint32_t rank, int64_t time)
{
    int leaf = (int)rank % LEAVES;
    struct psc_arrival arrival = {rank, rank, time - shift_of(leaf).offset};

    psc_gatherings_enter(tree->leaves[leaf], ID, MEMBERS, &arrival);
}

TEST(every_rank_of_a_scan_learns_the_latest_below_it)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int run = 0; run < 50; run++) {
        struct tree tree = plant();
        int64_t times[MEMBERS];
        uint32_t first = g_rand_int_range(random, 0, MEMBERS);
        for (uint32_t i = 0; i < MEMBERS; i++) {
            uint32_t rank = (first + 7 * i) % MEMBERS;
            times[rank] = (int64_t)g_rand_int_range(random, 0, 1000) * MEMBERS + rank;
            assert_false(psc_gatherings_ask(tree.leaves[0], ID)->decided);
            enter(&tree, rank, times[rank]);
            if (g_rand_boolean(random) || i + 1 == MEMBERS)
                exchange(&tree);
        }
        for (uint32_t rank = 0, latest = 0; rank < MEMBERS; rank++) {
            const struct psc_gathering *gathering =
                psc_gatherings_ask(tree.leaves[rank % LEAVES], ID);
            latest = times[rank] > times[latest] ? rank : latest;
            assert_true(gathering->decided);
            assert_int_equal(gathering->error, 10);
            assert_int_equal(psc_gathering_latest(gathering, rank)->rank, latest);
            assert_int_equal(psc_gathering_latest(gathering, rank)->time +
                                 shift_of((int)rank % LEAVES).offset,
                             times[latest]);
        }
        fell(&tree);
    }
}

TEST(one_with_missing_members_is_answered_but_not_decided)
{
    struct tree tree = plant();

    enter(&tree, 0, 9000);
    enter(&tree, 1, 500);
    exchange(&tree);
    psc_gatherings_give_up(tree.root, INT64_MAX);
    exchange(&tree);
    assert_false(psc_gatherings_ask(tree.leaves[1], ID)->decided);
    assert_int_equal(psc_gathering_latest(psc_gatherings_ask(tree.leaves[1], ID), 1)->rank, 0);
    fell(&tree);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_rank_of_a_scan_learns_the_latest_below_it),
        cmocka_unit_test(one_with_missing_members_is_answered_but_not_decided),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "frontend/plan.h"
#include "tests/unit/unit.h"

typedef struct psc_plan psc_plan;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(psc_plan, psc_plan_destroy)

static uint32_t parent_of(const struct psc_plan *plan, uint32_t agent)
{
    g_autoptr(GArray) passed = g_array_new(false, false, sizeof(uint32_t));

    return psc_plan_parent(plan, agent, passed);
}

static uint32_t levels_down_to(const struct psc_plan *plan, uint32_t agent)
{
    return agent ? 1 + levels_down_to(plan, parent_of(plan, agent)) : 1;
}

static uint32_t children_of(const struct psc_plan *plan, uint32_t parent)
{
    uint32_t children = 0;

    for (uint32_t agent = 1; agent <= psc_plan_agents(plan); agent++)
        children += parent_of(plan, agent) == parent;
    return children;
}

static struct psc_plan *plan_with(uint32_t expected, uint32_t leaves, uint32_t fan)
{
    struct psc_plan *plan = psc_plan_create(expected, fan);

    for (uint32_t i = 0; i < leaves; i++) {
        uint32_t leaf = psc_plan_add_leaf(plan);
        assert_int_equal(leaf, psc_plan_agents(plan));
        assert_int_equal(levels_down_to(plan, leaf), psc_plan_levels(plan));
    }
    assert_int_equal(psc_plan_leaves(plan), leaves);
    return plan;
}

TEST(a_tree_has_the_fewest_relays_that_keep_to_the_fan)
{
    for (uint32_t fan = 2; fan <= 5; fan++) {
        for (uint32_t leaves = 1; leaves <= 70; leaves++) {
            g_autoptr(psc_plan) plan = plan_with(leaves, leaves, fan);
            uint32_t agents = leaves;
            for (uint32_t row = leaves; row > fan; agents += row)
                row = (row + fan - 1) / fan;
            assert_int_equal(psc_plan_agents(plan), agents);
            for (uint32_t agent = 0; agent <= agents; agent++)
                assert_in_range(children_of(plan, agent), 0, fan);
        }
    }
}

TEST(ten_thousand_leaves_need_five_levels)
{
    g_autoptr(psc_plan) plan = plan_with(10000, 10000, 16);

    assert_int_equal(psc_plan_levels(plan), 5);
    assert_int_equal(psc_plan_agents(plan), 10000 + 625 + 40 + 3);
    assert_int_equal(children_of(plan, 0), 3);
}

TEST(unexpected_leaves_widen_only_the_root)
{
    g_autoptr(psc_plan) flat = plan_with(0, 5, 2);
    g_autoptr(psc_plan) deep = plan_with(4, 9, 2);

    assert_int_equal(children_of(flat, 0), 5);
    assert_int_equal(children_of(deep, 0), 5);
    for (uint32_t agent = 1; agent <= psc_plan_agents(deep); agent++)
        assert_in_range(children_of(deep, agent), 0, 2);
}

TEST(an_orphan_goes_to_its_nearest_living_ancestor)
{
    g_autoptr(psc_plan) plan = plan_with(8, 2, 2); /* relays 1 and 2, above leaves 3 and 4 */
    g_autoptr(GArray) passed = g_array_new(false, false, sizeof(uint32_t));

    assert_int_equal(parent_of(plan, 4), 2);
    psc_plan_fail(plan, 2);
    assert_int_equal(parent_of(plan, 4), 1);
    psc_plan_fail(plan, 1);
    assert_int_equal(psc_plan_parent(plan, 4, passed), 0);
    assert_int_equal(passed->len, 2);
    assert_memory_equal(passed->data, ((uint32_t[]){2, 1}), 2 * sizeof(uint32_t));
    assert_int_equal(parent_of(plan, parent_of(plan, psc_plan_add_leaf(plan))), 0);
}

TEST(the_root_and_unknown_agents_do_not_fail)
{
    g_autoptr(psc_plan) plan = plan_with(2, 1, 2);

    psc_plan_fail(plan, 0);
    psc_plan_fail(plan, 2);
    psc_plan_fail(plan, UINT32_MAX);
    assert_false(psc_plan_has_failed(plan, 0));
    assert_false(psc_plan_has_failed(plan, psc_plan_add_leaf(plan)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tree_has_the_fewest_relays_that_keep_to_the_fan),
        cmocka_unit_test(ten_thousand_leaves_need_five_levels),
        cmocka_unit_test(unexpected_leaves_widen_only_the_root),
        cmocka_unit_test(an_orphan_goes_to_its_nearest_living_ancestor),
        cmocka_unit_test(the_root_and_unknown_agents_do_not_fail),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

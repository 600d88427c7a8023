#include "monitor/core/map.h"

#include "tests/unit/unit.h"

#include <stdlib.h>

TEST(agrees_with_a_hash_table_over_random_changes)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GHashTable) model = g_hash_table_new(NULL, NULL);
    struct psc_map map = {0};

    assert_null(psc_map_get(&map, 1));
    assert_null(psc_map_remove(&map, 1));
    for (uintptr_t step = 1; step < 200000; step++) {
        /* Like handles, the keys are aligned addresses. */
        uintptr_t key = 64 * (uintptr_t)g_rand_int_range(random, 1, 2000);
        void *expected = g_hash_table_lookup(model, (void *)key);

        assert_ptr_equal(psc_map_get(&map, key), expected);
        if (g_rand_boolean(random)) {
            assert_true(psc_map_put(&map, key, (void *)step));
            g_hash_table_insert(model, (void *)key, (void *)step);
        } else {
            assert_ptr_equal(psc_map_remove(&map, key), expected);
            g_hash_table_remove(model, (void *)key);
        }
        assert_int_equal(map.count, g_hash_table_size(model));
    }
    free(map.entries);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_a_hash_table_over_random_changes)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}

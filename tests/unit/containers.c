#include "base/clock.h"
#include "base/pool.h"
#include "base/quota.h"
#include "base/random.h"
#include "tests/support/unit.h"

TEST(table_agrees_with_an_array_as_it_grows_and_shrinks)
{
    enum {
        KEYS = 3000
    };
    uint64_t model[KEYS] = {0};
    struct table table = {0};
    struct random random = {7};
    for (unsigned phase = 0; phase < 6; phase++) {
        for (unsigned i = 0; i < 4 * KEYS; i++) {
            const uint64_t key = random_below(&random, KEYS);
            model[key] = phase % 2 ? 0 : random_below(&random, 10);
            table_set_number(&table, key, model[key]);
        }
        size_t present = 0;
        for (uint64_t key = 0; key < KEYS; key++) {
            assert_int_equal(table_number(&table, key), model[key]);
            present += model[key] != 0;
        }
        assert_int_equal(table.count, present);
        assert_true(table.capacity <= 8 * (present + 1));
    }
    table_free(&table);
}

TEST(quota_removes_expired_keys)
{
    struct quota quota = {0};
    for (int64_t now = 0; now < HOUR; now += 100)
        quota_use(&quota, (uint64_t)now, MINUTE, now);
    assert_in_range(quota.windows.count, 600, 1200);
    quota_free(&quota);
}

TEST(pool_items_are_zeroed_distinct_and_reused)
{
    enum {
        ITEMS = 100000 /* enough for huge blocks */
    };
    struct pool pool = {.item_size = 10 * sizeof(uint64_t)};
    static uint64_t *items[ITEMS];
    for (size_t i = 0; i < ITEMS; i++) {
        items[i] = pool_alloc(&pool);
        assert_int_equal(items[i][0] | items[i][9], 0);
        items[i][0] = items[i][9] = i;
    }
    for (size_t i = 0; i < ITEMS; i++)
        assert_true(items[i][0] == i && items[i][9] == i);
    pool_release(&pool, items[5]);
    pool_release(&pool, items[7]);
    assert_ptr_equal(pool_alloc(&pool), items[7]);
    assert_ptr_equal(pool_alloc(&pool), items[5]);
    assert_int_equal(items[7][0] | items[7][9], 0);
    pool_free(&pool);
}

RUN_TESTS(cmocka_unit_test(pool_items_are_zeroed_distinct_and_reused),
          cmocka_unit_test(table_agrees_with_an_array_as_it_grows_and_shrinks),
          cmocka_unit_test(quota_removes_expired_keys))

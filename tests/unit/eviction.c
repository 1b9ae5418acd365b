#include "handlers/portal/eviction.h"
#include "tests/support/unit.h"

enum {
    CAPACITY = 160,
    SHARE = CAPACITY / EVICTION_SHARES,
    MAX_ENTRIES = 4096,
    FLOODER = 1000,
};

/* A cache that keeps nothing but the owner of each entry. A dropped entry has the owner 0. */
struct model_cache {
    struct eviction eviction;
    struct eviction_entry entries[MAX_ENTRIES];
    uint64_t owners[MAX_ENTRIES];
    size_t count;
    int64_t now;
};

static void add(struct model_cache *cache, uint64_t owner, size_t count, size_t bytes)
{
    for (size_t i = 0; i < count; i++) {
        cache->owners[cache->count] = owner;
        cache->entries[cache->count].bytes = bytes;
        eviction_add(&cache->eviction, &cache->entries[cache->count++], owner, cache->now);
        for (struct eviction_entry *next; (next = eviction_choose(&cache->eviction, cache->now));) {
            eviction_remove(&cache->eviction, next);
            cache->owners[next - cache->entries] = 0;
        }
        assert_true(cache->eviction.bytes <= CAPACITY);
    }
}

static size_t held_by(const struct model_cache *cache, uint64_t first_owner, uint64_t last_owner)
{
    size_t count = 0;
    for (size_t i = 0; i < cache->count; i++)
        count += cache->owners[i] >= first_owner && cache->owners[i] <= last_owner;
    return count;
}

static void fill_from_many(struct model_cache *cache, size_t count)
{
    for (uint64_t owner = 1; owner <= count; owner++)
        add(cache, owner, 1, 1);
}

TEST(flood_uses_the_free_space_and_gives_it_back_to_others)
{
    struct model_cache cache = {{CAPACITY}};
    fill_from_many(&cache, 100);
    add(&cache, FLOODER, 1000, 1);
    assert_int_equal(held_by(&cache, 1, 100), 100);
    assert_int_equal(held_by(&cache, FLOODER, FLOODER), CAPACITY - 100);
    add(&cache, 101, SHARE, 1);
    assert_int_equal(held_by(&cache, 1, 101), 100 + SHARE);
    eviction_free(&cache.eviction);
}

TEST(floods_take_only_their_shares_of_a_full_cache_from_the_least_recently_used)
{
    struct model_cache cache = {{CAPACITY}};
    fill_from_many(&cache, CAPACITY);
    eviction_touch(&cache.eviction, &cache.entries[0], cache.now);
    for (uint64_t i = 0; i < 3000; i++)
        add(&cache, FLOODER + i % 3, 1, 1);
    assert_int_equal(held_by(&cache, 1, CAPACITY), CAPACITY - 3 * SHARE);
    assert_int_equal(held_by(&cache, 1, 1), 1);
    assert_int_equal(held_by(&cache, 2, 1 + 3 * SHARE), 0);
    assert_int_equal(cache.eviction.owners.count, CAPACITY - 3 * SHARE + 3);
    eviction_free(&cache.eviction);
}

TEST(one_busy_owner_takes_the_place_of_idle_entries)
{
    struct model_cache cache = {{CAPACITY}};
    fill_from_many(&cache, CAPACITY);
    cache.now += EVICTION_IDLE_TIME;
    eviction_touch(&cache.eviction, &cache.entries[0], cache.now);
    add(&cache, FLOODER, 1000, 1);
    assert_int_equal(held_by(&cache, FLOODER, FLOODER), CAPACITY - 1);
    assert_int_equal(held_by(&cache, 1, 1), 1);
    eviction_free(&cache.eviction);
}

TEST(entry_larger_than_a_share_is_kept_if_it_fits_the_cache)
{
    struct model_cache cache = {{CAPACITY}};
    fill_from_many(&cache, CAPACITY);
    add(&cache, FLOODER, 5, 2 * SHARE);
    assert_int_equal(held_by(&cache, FLOODER, FLOODER), 1);
    assert_int_equal(held_by(&cache, 1, CAPACITY), CAPACITY - 2 * SHARE);
    add(&cache, FLOODER + 1, 1, CAPACITY + 1);
    assert_int_equal(held_by(&cache, FLOODER + 1, FLOODER + 1), 0);
    assert_int_equal(held_by(&cache, 1, CAPACITY), CAPACITY - 2 * SHARE);
    eviction_free(&cache.eviction);
}

RUN_TESTS(
    cmocka_unit_test(flood_uses_the_free_space_and_gives_it_back_to_others),
    cmocka_unit_test(floods_take_only_their_shares_of_a_full_cache_from_the_least_recently_used),
    cmocka_unit_test(one_busy_owner_takes_the_place_of_idle_entries),
    cmocka_unit_test(entry_larger_than_a_share_is_kept_if_it_fits_the_cache))

#include "base/snapshot.h"

#include "base/memory.h"
#include "tests/support/unit.h"

#include <stdlib.h>

struct numbered {
    struct snapshot snapshot;
    int number;
};

static atomic_int alive;

static void free_numbered(void *numbered)
{
    alive--;
    free(numbered);
}

static const struct numbered *new_numbered(int number)
{
    struct numbered *numbered = memory_alloc(1, sizeof *numbered);
    snapshot_init(&numbered->snapshot, free_numbered);
    numbered->number = number;
    alive++;
    return numbered;
}

TEST(replaced_snapshot_lives_until_its_last_reader_releases_it)
{
    struct snapshot_slot slot;
    snapshot_slot_init(&slot);
    snapshot_publish(&slot, new_numbered(1));
    const struct numbered *held = snapshot_hold(&slot);
    snapshot_publish(&slot, new_numbered(2));
    snapshot_publish(&slot, new_numbered(3));
    assert_int_equal(alive, 2);
    assert_int_equal(held->number, 1);
    assert_int_equal(((const struct numbered *)snapshot_current(&slot))->number, 3);
    snapshot_release(held);
    assert_int_equal(alive, 1);
    snapshot_slot_free(&slot);
    assert_int_equal(alive, 0);
}

TEST(slot_that_keeps_previous_snapshots_frees_them_only_at_its_end)
{
    struct snapshot_slot slot;
    snapshot_slot_init(&slot);
    for (int i = 0; i < 3; i++)
        snapshot_publish_keeping_previous(&slot, new_numbered(i));
    assert_int_equal(alive, 3);
    snapshot_slot_free(&slot);
    assert_int_equal(alive, 0);
}

enum {
    LAST_NUMBER = 20000,
};

/* Returns NULL if a number ever fell. */
static void *read_until_last(void *slot)
{
    for (int seen = 0; seen < LAST_NUMBER;) {
        const struct numbered *held = snapshot_hold(slot);
        const int number = held->number;
        snapshot_release(held);
        if (number < seen)
            return NULL;
        seen = number;
    }
    return slot;
}

TEST(reader_on_another_thread_sees_snapshots_in_order_and_none_is_lost_or_freed_early)
{
    struct snapshot_slot slot;
    snapshot_slot_init(&slot);
    snapshot_publish(&slot, new_numbered(0));
    pthread_t reader;
    assert_int_equal(pthread_create(&reader, NULL, read_until_last, &slot), 0);
    for (int i = 1; i <= LAST_NUMBER; i++)
        snapshot_publish(&slot, new_numbered(i));
    void *result;
    pthread_join(reader, &result);
    assert_non_null(result);
    snapshot_slot_free(&slot);
    assert_int_equal(alive, 0);
}

RUN_TESTS(cmocka_unit_test(replaced_snapshot_lives_until_its_last_reader_releases_it),
          cmocka_unit_test(slot_that_keeps_previous_snapshots_frees_them_only_at_its_end),
          cmocka_unit_test(
              reader_on_another_thread_sees_snapshots_in_order_and_none_is_lost_or_freed_early))

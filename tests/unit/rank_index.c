#include "server/index/rank_index.h"
#include "base/memory.h"
#include "base/random.h"
#include "tests/support/unit.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MEMBERS = 3000,
};

struct member {
    struct rank_item item;
    char name[8];
    uint64_t key;
    bool present;
};

static size_t list_present(struct member *members, struct rank_entry *entries)
{
    size_t count = 0;
    for (size_t i = 0; i < MEMBERS; i++)
        if (members[i].present)
            entries[count++] = (struct rank_entry){members[i].key, &members[i].item};
    return count;
}

static void assert_like_a_sorted_array(const struct rank_index *rank_index, struct member *members)
{
    struct rank_entry sorted[MEMBERS];
    const size_t count = list_present(members, sorted);
    memory_sort(sorted, count, sizeof *sorted, rank_index_order);
    assert_int_equal(rank_index->count, count);
    struct rank_entry read[3];
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(rank_index_place(rank_index, sorted[i]), i);
        assert_int_equal(rank_index_read(rank_index, i, COUNT_OF(read), read),
                         MIN(count - i, COUNT_OF(read)));
        assert_memory_equal(read, &sorted[i], MIN(count - i, COUNT_OF(read)) * sizeof *read);
        if (!i || sorted[i - 1].key != sorted[i].key)
            assert_int_equal(rank_index_place(rank_index, (struct rank_entry){sorted[i].key, NULL}),
                             i);
    }
    assert_int_equal(rank_index_read(rank_index, count, COUNT_OF(read), read), 0);
}

TEST(rank_index_stays_like_a_sorted_array_as_it_grows_and_shrinks)
{
    struct random random = {7};
    struct member *members = memory_alloc(MEMBERS, sizeof *members);
    for (size_t i = 0; i < MEMBERS; i++) {
        snprintf(members[i].name, sizeof members[i].name, "%05zu", i);
        members[i].item = (struct rank_item){members[i].name, ""};
        members[i].key = random_mix(random_below(&random, 40));
        members[i].present = random_below(&random, 2);
    }
    struct rank_index rank_index = {0};
    struct rank_entry entries[MEMBERS];
    rank_index_fill(&rank_index, entries, list_present(members, entries));

    static const double shares[] = {1, 0.5, 0.05, 0.9, 0.2, 0, 0.6, 0};
    for (size_t round = 0; round < COUNT_OF(shares); round++) {
        assert_like_a_sorted_array(&rank_index, members);
        for (struct member *each = members; each < members + MEMBERS; each++) {
            if (each->present == (random_fraction(&random) < shares[round]))
                continue;
            (each->present ? rank_index_remove : rank_index_insert)(
                &rank_index, (struct rank_entry){each->key, &each->item});
            each->present = !each->present;
        }
    }
    assert_null(rank_index.branches);
    free(members);
}

RUN_TESTS(cmocka_unit_test(rank_index_stays_like_a_sorted_array_as_it_grows_and_shrinks))

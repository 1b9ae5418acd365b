#include "server/armorial/rank_index.h"
#include "base/memory.h"
#include "base/random.h"
#include "tests/support/unit.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MEMBERS = 3000,
};

struct member {
    struct climber climber;
    char name[8];
    uint64_t key;
    bool present;
};

static size_t list_present(struct member *members, struct rung *rungs)
{
    size_t count = 0;
    for (size_t i = 0; i < MEMBERS; i++)
        if (members[i].present)
            rungs[count++] = (struct rung){members[i].key, &members[i].climber};
    return count;
}

static void assert_like_a_sorted_array(const struct ladder *ladder, struct member *members)
{
    struct rung sorted[MEMBERS];
    const size_t count = list_present(members, sorted);
    memory_sort(sorted, count, sizeof *sorted, ladder_order);
    assert_int_equal(ladder->count, count);
    struct rung read[3];
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(ladder_place(ladder, sorted[i]), i);
        assert_int_equal(ladder_read(ladder, i, COUNT_OF(read), read),
                         MIN(count - i, COUNT_OF(read)));
        assert_memory_equal(read, &sorted[i], MIN(count - i, COUNT_OF(read)) * sizeof *read);
        if (!i || sorted[i - 1].key != sorted[i].key)
            assert_int_equal(ladder_place(ladder, (struct rung){sorted[i].key, NULL}), i);
    }
    assert_int_equal(ladder_read(ladder, count, COUNT_OF(read), read), 0);
}

TEST(ladder_stays_like_a_sorted_array_as_it_grows_and_shrinks)
{
    struct random random = {7};
    struct member *members = memory_alloc(MEMBERS, sizeof *members);
    for (size_t i = 0; i < MEMBERS; i++) {
        snprintf(members[i].name, sizeof members[i].name, "%05zu", i);
        members[i].climber = (struct climber){members[i].name, ""};
        members[i].key = random_mix(random_below(&random, 40));
        members[i].present = random_below(&random, 2);
    }
    struct ladder ladder = {0};
    struct rung rungs[MEMBERS];
    ladder_fill(&ladder, rungs, list_present(members, rungs));

    static const double shares[] = {1, 0.5, 0.05, 0.9, 0.2, 0, 0.6, 0};
    for (size_t round = 0; round < COUNT_OF(shares); round++) {
        assert_like_a_sorted_array(&ladder, members);
        for (struct member *each = members; each < members + MEMBERS; each++) {
            if (each->present == (random_fraction(&random) < shares[round]))
                continue;
            (each->present ? ladder_remove
                           : ladder_insert)(&ladder, (struct rung){each->key, &each->climber});
            each->present = !each->present;
        }
    }
    assert_null(ladder.branches);
    free(members);
}

RUN_TESTS(cmocka_unit_test(ladder_stays_like_a_sorted_array_as_it_grows_and_shrinks))

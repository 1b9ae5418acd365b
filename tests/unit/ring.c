/* A ring against its model: a flag for each of a fixed list of members in order. */
#include "server/peers/ring.h"

#include "base/random.h"
#include "tests/support/unit.h"

#include <stdbool.h>

enum {
    MEMBERS = 3000,
    REACH = 15,
};

struct ring_member_case {
    uint64_t key;
    uint32_t leaf;
    bool inside;
};

static struct id_pool members;
static struct id_pool leaves;
static struct ring ring;

static uint64_t key_of(const void *context, const void *member)
{
    (void)context;
    return ((const struct ring_member_case *)member)->key;
}

static const struct ring_order order = {&leaves, &members, offsetof(struct ring_member_case, leaf),
                                        key_of};

/* Members are counted from 0, and their ids from 1. */
static struct ring_member_case *member_at(size_t member)
{
    return id_pool_item(&members, (uint32_t)member + 1);
}

/* Makes the members, outside the ring. Each `equal` in a row have one key. */
static void make_members(size_t equal)
{
    members = (struct id_pool){.item_size = sizeof(struct ring_member_case)};
    leaves = ring_new_pool();
    for (size_t member = 0; member < MEMBERS; member++)
        member_at(id_pool_alloc(&members) - 1)->key = member / equal * (UINT64_MAX / MEMBERS);
}

static void assert_neighbours(size_t member, size_t reach)
{
    uint32_t found[2 * REACH];
    const size_t count = ring_neighbours(&order, &ring, (uint32_t)member + 1, reach, found);
    assert_int_equal(count, MIN(ring.count - 1, 2 * reach));
    size_t sides[2] = {member, member};
    for (size_t i = 0; i < count; i++) {
        do
            sides[i % 2] = (sides[i % 2] + (i % 2 ? MEMBERS - 1 : 1)) % MEMBERS;
        while (!member_at(sides[i % 2])->inside);
        assert_int_equal(found[i], sides[i % 2] + 1);
    }
}

static void set_inside(size_t member, bool wanted)
{
    if (wanted != member_at(member)->inside)
        (wanted ? ring_insert : ring_remove)(&order, &ring, (uint32_t)member + 1);
    member_at(member)->inside = wanted;
}

static void assert_empty_and_free(void)
{
    assert_int_equal(ring.count, 0);
    assert_null(ring.branches);
    id_pool_free(&leaves);
    id_pool_free(&members);
}

static void grow_and_shrink(void)
{
    struct random random = {1};
    const double fillings[] = {0.6, 0.005, 0.9, 0.02, 0.5, 1, 0.001};
    for (size_t phase = 0; phase < COUNT_OF(fillings); phase++) {
        for (size_t step = 0; step < 5 * MEMBERS; step++)
            set_inside(random_below(&random, MEMBERS), random_fraction(&random) < fillings[phase]);
        size_t count = 0;
        for (size_t member = 0; member < MEMBERS; member++)
            if (member_at(member)->inside) {
                count++;
                assert_neighbours(member, 1 + random_below(&random, REACH));
            }
        assert_int_equal(ring.count, count);
    }
    for (size_t member = 0; member < MEMBERS; member++)
        set_inside(member, false);
    assert_empty_and_free();
}

TEST(neighbours_follow_the_order_while_the_ring_grows_and_shrinks)
{
    make_members(1);
    grow_and_shrink();
}

static struct ring *only_ring(const void *member)
{
    (void)member;
    return &ring;
}

TEST(ring_that_was_filled_at_once_is_in_order_and_may_change)
{
    make_members(1);
    struct ring_insertion insertions[MEMBERS / 2];
    for (size_t i = 0; i < COUNT_OF(insertions); i++) {
        const size_t member = i * 7 % MEMBERS;
        insertions[i] = (struct ring_insertion){member_at(member)->key, (uint32_t)member + 1};
        member_at(member)->inside = true;
    }
    ring_fill(&order, insertions, COUNT_OF(insertions), only_ring);
    for (size_t i = 0; i < COUNT_OF(insertions); i++)
        assert_neighbours(insertions[i].member - 1, REACH);
    grow_and_shrink();
}

TEST(members_may_come_from_the_top_down_and_go_from_the_bottom_up)
{
    make_members(1);
    for (size_t member = MEMBERS; member--;) {
        set_inside(member, true);
        assert_neighbours(member, REACH);
    }
    for (size_t member = 0; member < MEMBERS; member++) {
        assert_neighbours(member, REACH);
        set_inside(member, false);
    }
    assert_empty_and_free();
}

TEST(equal_keys_sit_in_the_order_of_their_coming_and_may_go_in_any)
{
    make_members(MEMBERS / 3);
    for (size_t member = 0; member < MEMBERS; member++)
        set_inside(member, true);
    for (size_t step = 0; step < MEMBERS; step++) {
        const size_t member = step * 7 % MEMBERS;
        assert_neighbours(member, REACH);
        set_inside(member, false);
    }
    assert_empty_and_free();
}

RUN_TESTS(cmocka_unit_test(ring_that_was_filled_at_once_is_in_order_and_may_change),
          cmocka_unit_test(equal_keys_sit_in_the_order_of_their_coming_and_may_go_in_any),
          cmocka_unit_test(neighbours_follow_the_order_while_the_ring_grows_and_shrinks),
          cmocka_unit_test(members_may_come_from_the_top_down_and_go_from_the_bottom_up))

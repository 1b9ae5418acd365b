/* A ring against its model: a flag for each of a fixed list of members in order. */
#include "server/peers/ring.h"

#include "base/random.h"
#include "tests/support/unit.h"

#include <stdbool.h>

enum {
    MEMBERS = 3000,
    REACH = 15,
};

static struct ring_node nodes[MEMBERS];

static uint64_t key_of(size_t member)
{
    return member * (UINT64_MAX / MEMBERS);
}

static void assert_neighbours(const struct ring *ring, const bool *inside, size_t member,
                              size_t reach)
{
    struct ring_node *found[2 * REACH];
    const size_t count = ring_neighbours(ring, &nodes[member], reach, found);
    assert_int_equal(count, ring->count - 1 < 2 * reach ? ring->count - 1 : 2 * reach);
    size_t sides[2] = {member, member};
    for (size_t i = 0; i < count; i++) {
        do
            sides[i % 2] = (sides[i % 2] + (i % 2 ? MEMBERS - 1 : 1)) % MEMBERS;
        while (!inside[sides[i % 2]]);
        assert_ptr_equal(found[i], &nodes[sides[i % 2]]);
    }
}

static void set_inside(struct ring *ring, bool *inside, size_t member, bool wanted)
{
    if (wanted && !inside[member])
        ring_insert(ring, key_of(member), &nodes[member]);
    else if (!wanted && inside[member])
        ring_remove(ring, &nodes[member]);
    inside[member] = wanted;
}

TEST(neighbours_follow_the_order_while_the_ring_grows_and_shrinks)
{
    struct random random = {1};
    struct pool leaves = ring_new_pool();
    struct ring ring = {&leaves};
    bool inside[MEMBERS] = {false};
    const double fillings[] = {0.005, 0.9, 0.02, 0.5, 1, 0.001};
    for (size_t phase = 0; phase < sizeof fillings / sizeof *fillings; phase++) {
        for (size_t step = 0; step < 5 * MEMBERS; step++)
            set_inside(&ring, inside, random_below(&random, MEMBERS),
                       random_fraction(&random) < fillings[phase]);
        size_t count = 0;
        for (size_t member = 0; member < MEMBERS; member++)
            if (inside[member]) {
                count++;
                assert_neighbours(&ring, inside, member, 1 + random_below(&random, REACH));
            }
        assert_int_equal(ring.count, count);
    }
    for (size_t member = 0; member < MEMBERS; member++)
        set_inside(&ring, inside, member, false);
    assert_null(ring.branches);
    pool_free(&leaves);
}

TEST(members_may_come_from_the_top_down_and_go_from_the_bottom_up)
{
    struct pool leaves = ring_new_pool();
    struct ring ring = {&leaves};
    bool inside[MEMBERS] = {false};
    for (size_t member = MEMBERS; member--;) {
        set_inside(&ring, inside, member, true);
        assert_neighbours(&ring, inside, member, REACH);
    }
    for (size_t member = 0; member < MEMBERS; member++) {
        assert_neighbours(&ring, inside, member, REACH);
        set_inside(&ring, inside, member, false);
    }
    assert_int_equal(ring.count, 0);
    pool_free(&leaves);
}

TEST(equal_keys_sit_in_the_order_of_their_coming_and_may_go_in_any)
{
    struct pool leaves = ring_new_pool();
    struct ring ring = {&leaves};
    bool inside[MEMBERS];
    for (size_t member = 0; member < MEMBERS; member++) {
        ring_insert(&ring, member / (MEMBERS / 3), &nodes[member]);
        inside[member] = true;
    }
    for (size_t step = 0; step < MEMBERS; step++) {
        const size_t member = step * 7 % MEMBERS;
        assert_neighbours(&ring, inside, member, REACH);
        set_inside(&ring, inside, member, false);
    }
    assert_null(ring.branches);
    pool_free(&leaves);
}

RUN_TESTS(cmocka_unit_test(equal_keys_sit_in_the_order_of_their_coming_and_may_go_in_any),
          cmocka_unit_test(neighbours_follow_the_order_while_the_ring_grows_and_shrinks),
          cmocka_unit_test(members_may_come_from_the_top_down_and_go_from_the_bottom_up))

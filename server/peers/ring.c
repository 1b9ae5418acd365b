/* A B+ tree of two levels: a sorted array of branches, each with a sorted leaf. The leaves are also
 * linked in a circle. A member knows its leaf, so only a new member is searched for, and neighbours
 * lie side by side in memory. The array moves only when a leaf splits or merges, and has about
 * 24,000 branches at a million members. */
#include "server/peers/ring.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEAF_SIZE = 61,
    FILLED_LEAF_SIZE = 52, /* ring_fill() leaves room, so that the next insertions split nothing */
    DIGIT_BITS = 11,
    DIGITS = 6, /* cover a key, and are even, so that the sort ends in the array where it began */
    LOOK_AHEAD = 12,
};

struct ring_leaf {
    uint32_t count;
    uint32_t previous;
    uint32_t next;
    uint32_t members[LEAF_SIZE];
};

struct ring_branch {
    uint64_t min; /* not above any key of its leaf, and not below any of the leaf before */
    uint32_t leaf;
};

struct ring_cursor {
    const struct ring_leaf *leaf;
    size_t index;
};

struct id_pool ring_new_pool(void)
{
    return (struct id_pool){.item_size = sizeof(struct ring_leaf)};
}

static struct ring_leaf *leaf_at(const struct ring_order *order, uint32_t leaf)
{
    return id_pool_item(order->leaves, leaf);
}

/* Returns where the member keeps the id of its leaf. */
static uint32_t *leaf_id_of(const struct ring_order *order, uint32_t member)
{
    return (void *)((char *)id_pool_item(order->members, member) + order->leaf_offset);
}

static uint64_t key_of(const struct ring_order *order, uint32_t member)
{
    return order->key_of(order->context, id_pool_item(order->members, member));
}

/* Returns the last branch that may hold the key. The search has no jump to mispredict. */
static size_t branch_for(const struct ring *ring, uint64_t key)
{
    size_t at = 0;
    for (size_t left = ring->branch_count; left > 1; left -= left / 2)
        at += left / 2 * (ring->branches[at + left / 2].min <= key);
    return at;
}

static size_t index_for(const struct ring_order *order, const struct ring_leaf *leaf, uint64_t key)
{
    size_t at = 0;
    for (size_t left = leaf->count + 1; left > 1; left -= left / 2)
        at += left / 2 * (key_of(order, leaf->members[at + left / 2 - 1]) <= key);
    return at;
}

static size_t index_of(const struct ring_leaf *leaf, uint32_t member)
{
    size_t index = 0;
    while (leaf->members[index] != member)
        index++;
    assert(index < leaf->count);
    return index;
}

static void append(const struct ring_order *order, uint32_t leaf_id, uint32_t member)
{
    struct ring_leaf *leaf = leaf_at(order, leaf_id);
    leaf->members[leaf->count++] = member;
    *leaf_id_of(order, member) = leaf_id;
}

/* Moves the members of a leaf, from the index `first` on, to the end of another. */
static void move_members(const struct ring_order *order, struct ring_leaf *from, uint32_t first,
                         uint32_t to)
{
    for (size_t i = first; i < from->count; i++)
        append(order, to, from->members[i]);
    from->count = first;
}

/* Inserts a branch at that index, and returns its empty leaf. */
static uint32_t add_branch(const struct ring_order *order, struct ring *ring, size_t at,
                           uint64_t min)
{
    const uint32_t id = id_pool_alloc(order->leaves);
    struct ring_leaf *leaf = leaf_at(order, id);
    leaf->previous = at ? ring->branches[at - 1].leaf : id;
    leaf->next = at ? leaf_at(order, leaf->previous)->next : id;
    leaf_at(order, leaf->previous)->next = leaf_at(order, leaf->next)->previous = id;

    ring->branches = memory_resize(ring->branches, ring->branch_count + 1, sizeof *ring->branches);
    struct ring_branch *branch = &ring->branches[at];
    memmove(branch + 1, branch, (ring->branch_count++ - at) * sizeof *branch);
    *branch = (struct ring_branch){min, id};
    return id;
}

/* Removes an empty leaf and its branch. `member` is one that the leaf last held. */
static void drop_leaf(const struct ring_order *order, struct ring *ring, uint32_t id,
                      uint32_t member)
{
    size_t at = branch_for(ring, key_of(order, member));
    while (ring->branches[at].leaf != id)
        at--;
    memmove(ring->branches + at, ring->branches + at + 1,
            (--ring->branch_count - at) * sizeof *ring->branches);
    const struct ring_leaf *leaf = leaf_at(order, id);
    leaf_at(order, leaf->previous)->next = leaf->next;
    leaf_at(order, leaf->next)->previous = leaf->previous;
    id_pool_release(order->leaves, id);
    if (ring->branch_count)
        ring->branches[0].min = 0;
    else
        ring_free(ring);
}

void ring_insert(const struct ring_order *order, struct ring *ring, uint32_t member)
{
    if (!ring->branch_count)
        add_branch(order, ring, 0, 0);
    const uint64_t key = key_of(order, member);
    const size_t at = branch_for(ring, key);
    *leaf_id_of(order, member) = ring->branches[at].leaf;
    struct ring_leaf *leaf = leaf_at(order, ring->branches[at].leaf);
    memory_prefetch_all(leaf, sizeof *leaf);
    const size_t index = index_for(order, leaf, key);
    memmove(leaf->members + index + 1, leaf->members + index,
            (leaf->count++ - index) * sizeof *leaf->members);
    leaf->members[index] = member;
    ring->count++;
    if (leaf->count == LEAF_SIZE) {
        const uint64_t middle = key_of(order, leaf->members[LEAF_SIZE / 2]);
        move_members(order, leaf, LEAF_SIZE / 2, add_branch(order, ring, at + 1, middle));
    }
}

static void merge_if_sparse(const struct ring_order *order, struct ring *ring, uint32_t lower_id)
{
    const struct ring_leaf *lower = leaf_at(order, lower_id);
    struct ring_leaf *upper = leaf_at(order, lower->next);
    if (lower->next == ring->branches[0].leaf || lower->count + upper->count > LEAF_SIZE / 2)
        return;
    move_members(order, upper, 0, lower_id);
    drop_leaf(order, ring, lower->next, upper->members[0]);
}

void ring_remove(const struct ring_order *order, struct ring *ring, uint32_t member)
{
    const uint32_t id = *leaf_id_of(order, member);
    struct ring_leaf *leaf = leaf_at(order, id);
    const size_t index = index_of(leaf, member);
    memmove(leaf->members + index, leaf->members + index + 1,
            (--leaf->count - index) * sizeof *leaf->members);
    ring->count--;
    if (leaf->count)
        merge_if_sparse(order, ring, id);
    else
        drop_leaf(order, ring, id, member);
}

static size_t digit_of(const struct ring_insertion *insertion, size_t place)
{
    return insertion->key >> (place * DIGIT_BITS) & ((1 << DIGIT_BITS) - 1);
}

/* A radix sort. For a million members, qsort() would take longer than all the rest of a start. */
static void sort_by_key(struct ring_insertion *insertions, size_t count)
{
    struct ring_insertion *spare = memory_alloc_scattered(count, sizeof *spare);
    for (size_t place = 0; place < DIGITS; place++) {
        const struct ring_insertion *from = place % 2 ? spare : insertions;
        struct ring_insertion *to = place % 2 ? insertions : spare;
        uint32_t starts[(1 << DIGIT_BITS) + 1] = {0};
        for (size_t i = 0; i < count; i++)
            starts[digit_of(&from[i], place) + 1]++;
        for (size_t digit = 0; digit < 1 << DIGIT_BITS; digit++)
            starts[digit + 1] += starts[digit];
        for (size_t i = 0; i < count; i++)
            to[starts[digit_of(&from[i], place)]++] = from[i];
    }
    free(spare);
}

void ring_fill(const struct ring_order *order, struct ring_insertion *insertions, size_t count,
               struct ring *(*ring_of)(const void *member))
{
    sort_by_key(insertions, count);
    for (size_t i = 0; i < count; i++) {
        memory_prefetch(leaf_id_of(order, insertions[MIN(i + LOOK_AHEAD, count - 1)].member));
        const uint32_t member = insertions[i].member;
        struct ring *ring = ring_of(id_pool_item(order->members, member));
        if (ring->count % FILLED_LEAF_SIZE == 0)
            add_branch(order, ring, ring->branch_count, ring->count ? insertions[i].key : 0);
        append(order, ring->branches[ring->branch_count - 1].leaf, member);
        ring->count++;
    }
}

void ring_prefetch(const struct ring_order *order, uint32_t member)
{
    memory_prefetch_all(leaf_at(order, *leaf_id_of(order, member)), sizeof(struct ring_leaf));
}

static uint32_t step_up(const struct ring_order *order, struct ring_cursor *at)
{
    if (++at->index == at->leaf->count)
        *at = (struct ring_cursor){leaf_at(order, at->leaf->next), 0};
    return at->leaf->members[at->index];
}

static uint32_t step_down(const struct ring_order *order, struct ring_cursor *at)
{
    if (at->index == 0) {
        at->leaf = leaf_at(order, at->leaf->previous);
        at->index = at->leaf->count;
    }
    return at->leaf->members[--at->index];
}

size_t ring_neighbours(const struct ring_order *order, const struct ring *ring, uint32_t member,
                       size_t per_side, uint32_t *neighbours)
{
    const size_t count = MIN(2 * per_side, ring->count - 1);
    const struct ring_leaf *leaf = leaf_at(order, *leaf_id_of(order, member));
    struct ring_cursor up = {leaf, index_of(leaf, member)};
    struct ring_cursor down = up;
    for (size_t i = 0; i < count; i++)
        neighbours[i] = i % 2 ? step_down(order, &down) : step_up(order, &up);
    return count;
}

void ring_free(struct ring *ring)
{
    free(ring->branches);
    *ring = (struct ring){0};
}

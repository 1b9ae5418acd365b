/* A B+ tree of two levels: a sorted array of sorted leaves, which are also linked in a circle. A
 * node knows its leaf, so only a newcomer searches, and neighbours lie side by side in memory. The
 * upper array moves only when a leaf splits or merges, and has about 23,000 entries at a million
 * members. */
#include "server/peers/ring.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    LEAF_SIZE = 64,
    BUCKET_BITS = 12,
    LOOK_AHEAD = 8,
};

struct ring_leaf {
    size_t count;
    struct ring_leaf *previous;
    struct ring_leaf *next;
    struct ring_node *nodes[LEAF_SIZE];
    uint64_t keys[LEAF_SIZE];
};

struct ring_branch {
    uint64_t min; /* not above any key of its leaf, and not below any of the leaf before */
    struct ring_leaf *leaf;
};

struct ring_cursor {
    const struct ring_leaf *leaf;
    size_t index;
};

struct pool ring_new_pool(void)
{
    return (struct pool){sizeof(struct ring_leaf)};
}

/* The last branch that may hold the key. Neither search has a jump to mispredict. */
static size_t branch_for(const struct ring *ring, uint64_t key)
{
    size_t at = 0;
    for (size_t left = ring->branch_count; left > 1; left -= left / 2)
        at += left / 2 * (ring->branches[at + left / 2].min <= key);
    return at;
}

static size_t index_for(const struct ring_leaf *leaf, uint64_t key)
{
    size_t at = 0;
    for (size_t left = leaf->count + 1; left > 1; left -= left / 2)
        at += left / 2 * (leaf->keys[at + left / 2 - 1] <= key);
    return at;
}

static size_t index_of(const struct ring_node *node)
{
    size_t index = 0;
    while (node->leaf->nodes[index] != node)
        index++;
    return index;
}

static void move_nodes(struct ring_leaf *to, size_t to_index, struct ring_leaf *from,
                       size_t from_index, size_t count)
{
    for (size_t i = 0; to != from && i < count; i++)
        from->nodes[from_index + i]->leaf = to;
    memmove(to->nodes + to_index, from->nodes + from_index, count * sizeof(struct ring_node *));
    memmove(to->keys + to_index, from->keys + from_index, count * sizeof *to->keys);
}

static struct ring_leaf *add_branch(struct ring *ring, size_t at, uint64_t min)
{
    struct ring_leaf *leaf = pool_alloc(ring->leaves);
    leaf->previous = at ? ring->branches[at - 1].leaf : leaf;
    leaf->next = at ? leaf->previous->next : leaf;
    leaf->previous->next = leaf->next->previous = leaf;

    ring->branches = memory_resize(ring->branches, ring->branch_count + 1, sizeof *ring->branches);
    struct ring_branch *branch = &ring->branches[at];
    memmove(branch + 1, branch, (ring->branch_count++ - at) * sizeof *branch);
    *branch = (struct ring_branch){min, leaf};
    return leaf;
}

/* `key` is, or last was, in the leaf. */
static void drop_leaf(struct ring *ring, struct ring_leaf *leaf, uint64_t key)
{
    size_t at = branch_for(ring, key);
    while (ring->branches[at].leaf != leaf)
        at--;
    memmove(ring->branches + at, ring->branches + at + 1,
            (--ring->branch_count - at) * sizeof *ring->branches);
    leaf->previous->next = leaf->next;
    leaf->next->previous = leaf->previous;
    pool_release(ring->leaves, leaf);
    if (ring->branch_count) {
        ring->branches[0].min = 0;
    } else {
        free(ring->branches);
        ring->branches = NULL;
    }
}

static void split(struct ring *ring, size_t at)
{
    struct ring_leaf *lower = ring->branches[at].leaf;
    struct ring_leaf *upper = add_branch(ring, at + 1, lower->keys[LEAF_SIZE / 2]);
    lower->count = upper->count = LEAF_SIZE / 2;
    move_nodes(upper, 0, lower, lower->count, upper->count);
}

static void merge_if_sparse(struct ring *ring, struct ring_leaf *lower)
{
    struct ring_leaf *upper = lower->next;
    if (upper == ring->branches[0].leaf || lower->count + upper->count > LEAF_SIZE / 2)
        return;
    move_nodes(lower, lower->count, upper, 0, upper->count);
    lower->count += upper->count;
    drop_leaf(ring, upper, upper->keys[0]);
}

void ring_insert(struct ring *ring, uint64_t key, struct ring_node *node)
{
    if (!ring->branch_count)
        add_branch(ring, 0, 0);
    const size_t at = branch_for(ring, key);
    struct ring_leaf *leaf = node->leaf = ring->branches[at].leaf;
    memory_prefetch_all(leaf, sizeof *leaf);
    const size_t index = index_for(leaf, key);
    move_nodes(leaf, index + 1, leaf, index, leaf->count++ - index);
    leaf->nodes[index] = node;
    leaf->keys[index] = key;
    ring->count++;
    if (leaf->count == LEAF_SIZE)
        split(ring, at);
}

static size_t bucket_of(const struct ring_insertion *insertion)
{
    return (size_t)(insertion->key >> (64 - BUCKET_BITS));
}

/* One pass of a counting sort, by the keys' high bits. */
void ring_insert_all(const struct ring_insertion *insertions, size_t count)
{
    size_t *starts = memory_alloc((1 << BUCKET_BITS) + 1, sizeof *starts);
    for (size_t i = 0; i < count; i++)
        starts[bucket_of(&insertions[i]) + 1]++;
    for (size_t bucket = 0; bucket < 1 << BUCKET_BITS; bucket++)
        starts[bucket + 1] += starts[bucket];
    struct ring_insertion *ordered = memory_alloc_scattered(count, sizeof *ordered);
    for (size_t i = 0; i < count; i++)
        ordered[starts[bucket_of(&insertions[i])]++] = insertions[i];
    free(starts);

    for (size_t i = 0; i < count; i++) {
        memory_prefetch(ordered[MIN(i + LOOK_AHEAD, count - 1)].node);
        ring_insert(ordered[i].ring, ordered[i].key, ordered[i].node);
    }
    free(ordered);
}

void ring_remove(struct ring *ring, struct ring_node *node)
{
    struct ring_leaf *leaf = node->leaf;
    const size_t index = index_of(node);
    const uint64_t key = leaf->keys[index];
    move_nodes(leaf, index, leaf, index + 1, --leaf->count - index);
    node->leaf = NULL;
    ring->count--;
    if (leaf->count)
        merge_if_sparse(ring, leaf);
    else
        drop_leaf(ring, leaf, key);
}

void ring_prefetch(const struct ring_node *node)
{
    memory_prefetch_all(node->leaf, offsetof(struct ring_leaf, keys));
}

static struct ring_node *step_up(struct ring_cursor *at)
{
    if (++at->index == at->leaf->count)
        *at = (struct ring_cursor){at->leaf->next, 0};
    return at->leaf->nodes[at->index];
}

static struct ring_node *step_down(struct ring_cursor *at)
{
    if (at->index == 0)
        *at = (struct ring_cursor){at->leaf->previous, at->leaf->previous->count};
    return at->leaf->nodes[--at->index];
}

size_t ring_neighbours(const struct ring *ring, const struct ring_node *node, size_t reach,
                       struct ring_node **neighbours)
{
    const size_t count = MIN(2 * reach, ring->count - 1);
    struct ring_cursor up = {node->leaf, index_of(node)};
    struct ring_cursor down = up;
    for (size_t i = 0; i < count; i++)
        neighbours[i] = i % 2 ? step_down(&down) : step_up(&up);
    return count;
}

void ring_free(struct ring *ring)
{
    free(ring->branches);
    *ring = (struct ring){ring->leaves};
}

/* A B+ tree of two levels: a sorted array of sorted leaves. Finding is two binary searches, and
 * neighbours lie side by side in memory. The upper array moves only when a leaf splits or merges,
 * and has about 11,000 entries at a million members. */
#include "server/peers/ring.h"

#include "base/memory.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEAF_SIZE = 128,
    CACHE_LINE = 64,
};

struct entry {
    uint64_t key;
    void *member;
};

struct ring_branch {
    struct entry least; /* not above any entry of its leaf, and above all of the leaf before */
    struct entry *leaf;
    size_t count;
};

struct cursor {
    size_t branch;
    size_t index;
};

static bool before(struct entry a, struct entry b)
{
    /* Without short cuts, so that a search has no branch to mispredict. */
    return (a.key < b.key) | ((a.key == b.key) & ((uintptr_t)a.member < (uintptr_t)b.member));
}

/* Where the entry is, or where it would go. */
static struct cursor find(const struct ring *ring, struct entry wanted)
{
    struct cursor at = {0, 0};
    for (size_t left = ring->branch_count; left > 1; left -= left / 2)
        at.branch += left / 2 * !before(wanted, ring->branches[at.branch + left / 2].least);
    const struct ring_branch *branch = &ring->branches[at.branch];
    /* In a large ring the leaf is in no cache. This waits for memory once, not at every step. */
    for (size_t i = 0; i < branch->count; i += CACHE_LINE / sizeof wanted)
        __builtin_prefetch(&branch->leaf[i]);
    for (size_t left = branch->count + 1; left > 1; left -= left / 2)
        at.index += left / 2 * before(branch->leaf[at.index + left / 2 - 1], wanted);
    return at;
}

static struct ring_branch *add_branch(struct ring *ring, size_t at)
{
    ring->branches = memory_resize(ring->branches, ring->branch_count + 1, sizeof *ring->branches);
    struct ring_branch *branch = &ring->branches[at];
    memmove(branch + 1, branch, (ring->branch_count++ - at) * sizeof *branch);
    *branch = (struct ring_branch){.leaf = memory_resize(NULL, LEAF_SIZE, sizeof *branch->leaf)};
    return branch;
}

static void drop_branch(struct ring *ring, size_t at)
{
    struct ring_branch *branch = &ring->branches[at];
    free(branch->leaf);
    memmove(branch, branch + 1, (--ring->branch_count - at) * sizeof *branch);
    if (!ring->branch_count) {
        free(ring->branches);
        ring->branches = NULL;
    }
}

static void split(struct ring *ring, size_t at)
{
    struct ring_branch *upper = add_branch(ring, at + 1);
    struct ring_branch *lower = upper - 1;
    lower->count = upper->count = LEAF_SIZE / 2;
    memcpy(upper->leaf, lower->leaf + lower->count, upper->count * sizeof *upper->leaf);
    upper->least = upper->leaf[0];
}

static void merge_if_sparse(struct ring *ring, size_t at)
{
    struct ring_branch *lower = &ring->branches[at];
    if (at + 1 >= ring->branch_count || lower->count + lower[1].count > LEAF_SIZE / 2)
        return;
    memcpy(lower->leaf + lower->count, lower[1].leaf, lower[1].count * sizeof *lower->leaf);
    lower->count += lower[1].count;
    drop_branch(ring, at + 1);
}

void ring_insert(struct ring *ring, uint64_t key, void *member)
{
    if (!ring->branch_count)
        add_branch(ring, 0);
    const struct entry entry = {key, member};
    const struct cursor at = find(ring, entry);
    struct ring_branch *branch = &ring->branches[at.branch];
    memmove(&branch->leaf[at.index + 1], &branch->leaf[at.index],
            (branch->count++ - at.index) * sizeof entry);
    branch->leaf[at.index] = entry;
    ring->count++;
    if (branch->count == LEAF_SIZE)
        split(ring, at.branch);
}

void ring_remove(struct ring *ring, uint64_t key, void *member)
{
    const struct cursor at = find(ring, (struct entry){key, member});
    struct ring_branch *branch = &ring->branches[at.branch];
    memmove(&branch->leaf[at.index], &branch->leaf[at.index + 1],
            (--branch->count - at.index) * sizeof *branch->leaf);
    ring->count--;
    if (!branch->count)
        drop_branch(ring, at.branch);
    else
        merge_if_sparse(ring, at.branch);
}

static void *step_up(const struct ring *ring, struct cursor *at)
{
    if (++at->index == ring->branches[at->branch].count)
        *at = (struct cursor){at->branch + 1 == ring->branch_count ? 0 : at->branch + 1, 0};
    return ring->branches[at->branch].leaf[at->index].member;
}

static void *step_down(const struct ring *ring, struct cursor *at)
{
    if (at->index == 0) {
        at->branch = (at->branch ? at->branch : ring->branch_count) - 1;
        at->index = ring->branches[at->branch].count;
    }
    return ring->branches[at->branch].leaf[--at->index].member;
}

size_t ring_neighbours(const struct ring *ring, uint64_t key, void *member, size_t reach,
                       void **neighbours)
{
    const size_t count = MIN(2 * reach, ring->count - 1);
    struct cursor up = find(ring, (struct entry){key, member});
    struct cursor down = up;
    for (size_t i = 0; i < count; i++) {
        neighbours[i] = i % 2 ? step_down(ring, &down) : step_up(ring, &up);
        /* The caller reads them all next, and in a large ring each is a cache miss. */
        __builtin_prefetch(neighbours[i]);
    }
    return count;
}

/* A sorted array of sorted leaves, with a Fenwick tree over the leaves' counts. Finding a rung or a
 * place is O(log n). The upper array moves, and is summed again, only when a leaf comes or goes. */
#include "server/armorial/rank_index.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    LEAF_SIZE = 256,
    LEAF_FILL = LEAF_SIZE * 3 / 4,
};

struct ladder_branch {
    struct rung least; /* a copy of the leaf's first, which saves a cache miss in each step */
    struct rung *leaf;
    size_t count; /* never 0 */
    size_t sum;   /* of the counts of the last span_at() branches up to this one */
};

struct cursor {
    size_t branch;
    size_t index;
};

int ladder_order(const void *a, const void *b)
{
    const struct rung *first = a;
    const struct rung *second = b;
    if (first->key != second->key || first->climber == second->climber)
        return ORDER(first->key, second->key);
    if (!first->climber || !second->climber)
        return first->climber ? 1 : -1;
    const int by_name = strcmp(first->climber->name, second->climber->name);
    return by_name ? by_name : strcmp(first->climber->id, second->climber->id);
}

static size_t span_at(size_t branch)
{
    return (branch + 1) & ~branch;
}

static void sum_up(struct ladder *ladder)
{
    struct ladder_branch *branches = ladder->branches;
    for (size_t i = 0; i < ladder->branch_count; i++)
        branches[i].sum = branches[i].count;
    for (size_t i = 0; i < ladder->branch_count; i++)
        if (i + span_at(i) < ladder->branch_count)
            branches[i + span_at(i)].sum += branches[i].sum;
}

static void count_change(struct ladder *ladder, size_t branch, ptrdiff_t change)
{
    ladder->count += (size_t)change;
    ladder->branches[branch].count += (size_t)change;
    ladder->branches[branch].least = ladder->branches[branch].leaf[0];
    for (size_t i = branch; i < ladder->branch_count; i += span_at(i))
        ladder->branches[i].sum += (size_t)change;
}

/* Where the rung is, or where it would go. */
static struct cursor find(const struct ladder *ladder, const struct rung *wanted)
{
    struct cursor at = {0, 0};
    for (size_t left = ladder->branch_count; left > 1; left -= left / 2)
        if (ladder_order(wanted, &ladder->branches[at.branch + left / 2].least) >= 0)
            at.branch += left / 2;
    const struct ladder_branch *branch = &ladder->branches[at.branch];
    for (size_t end = branch->count; at.index < end;) {
        const size_t middle = (at.index + end) / 2;
        if (ladder_order(&branch->leaf[middle], wanted) < 0)
            at.index = middle + 1;
        else
            end = middle;
    }
    return at;
}

static void add_branch(struct ladder *ladder, size_t at, const struct rung *rungs, size_t count)
{
    struct rung *leaf = memory_resize(NULL, LEAF_SIZE, sizeof *leaf);
    memcpy(leaf, rungs, count * sizeof *leaf);
    ladder->branches =
        memory_resize(ladder->branches, ladder->branch_count + 1, sizeof *ladder->branches);
    struct ladder_branch *branch = &ladder->branches[at];
    memmove(branch + 1, branch, (ladder->branch_count++ - at) * sizeof *branch);
    *branch = (struct ladder_branch){leaf[0], leaf, count, count};
}

/* Moves what the branch still holds to the end of the one before it. */
static void drop_branch(struct ladder *ladder, size_t at)
{
    struct ladder_branch *branch = &ladder->branches[at];
    if (branch->count) {
        memcpy(branch[-1].leaf + branch[-1].count, branch->leaf,
               branch->count * sizeof *branch->leaf);
        branch[-1].count += branch->count;
    }
    free(branch->leaf);
    memmove(branch, branch + 1, (--ladder->branch_count - at) * sizeof *branch);
    sum_up(ladder);
}

void ladder_insert(struct ladder *ladder, struct rung rung)
{
    if (!ladder->count) {
        ladder_fill(ladder, &rung, 1);
        return;
    }
    const struct cursor at = find(ladder, &rung);
    struct ladder_branch *branch = &ladder->branches[at.branch];
    memmove(&branch->leaf[at.index + 1], &branch->leaf[at.index],
            (branch->count - at.index) * sizeof rung);
    branch->leaf[at.index] = rung;
    count_change(ladder, at.branch, 1);
    if (branch->count == LEAF_SIZE) {
        branch->count = LEAF_SIZE / 2;
        add_branch(ladder, at.branch + 1, branch->leaf + LEAF_SIZE / 2, LEAF_SIZE / 2);
        sum_up(ladder);
    }
}

void ladder_remove(struct ladder *ladder, struct rung rung)
{
    const struct cursor at = find(ladder, &rung);
    struct ladder_branch *branch = &ladder->branches[at.branch];
    memmove(&branch->leaf[at.index], &branch->leaf[at.index + 1],
            (branch->count - 1 - at.index) * sizeof rung);
    count_change(ladder, at.branch, -1);
    if (!ladder->count)
        ladder_free(ladder);
    else if (!branch->count || (at.branch && branch[-1].count + branch->count <= LEAF_SIZE / 2))
        drop_branch(ladder, at.branch);
}

size_t ladder_place(const struct ladder *ladder, struct rung rung)
{
    if (!ladder->count)
        return 0;
    const struct cursor at = find(ladder, &rung);
    size_t place = at.index;
    for (size_t before = at.branch; before; before -= span_at(before - 1))
        place += ladder->branches[before - 1].sum;
    return place;
}

size_t ladder_read(const struct ladder *ladder, size_t place, size_t most, struct rung *rungs)
{
    struct cursor at = {0, place};
    size_t step = 1;
    while (step * 2 <= ladder->branch_count)
        step *= 2;
    for (; step; step /= 2)
        if (at.branch + step <= ladder->branch_count &&
            ladder->branches[at.branch + step - 1].sum <= at.index) {
            at.branch += step;
            at.index -= ladder->branches[at.branch - 1].sum;
        }

    size_t count = 0;
    for (; count < most && at.branch < ladder->branch_count; at.branch++, at.index = 0) {
        const struct ladder_branch *branch = &ladder->branches[at.branch];
        const size_t taken = MIN(most - count, branch->count - at.index);
        memcpy(rungs + count, branch->leaf + at.index, taken * sizeof *rungs);
        count += taken;
    }
    return count;
}

/* A radix sort, which keeps the order of equal keys and never looks at a climber. */
static void sort_by_key(struct rung *rungs, size_t count)
{
    uint64_t differing = 0;
    for (size_t i = 0; i < count; i++)
        differing |= rungs[i].key ^ rungs[0].key;
    struct rung *spare = memory_resize(NULL, count, sizeof *spare);
    for (unsigned shift = 0; shift < 64; shift += 8) {
        if (!(uint8_t)(differing >> shift))
            continue;
        size_t starts[UINT8_MAX + 2] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(uint8_t)(rungs[i].key >> shift) + 1]++;
        for (size_t digit = 1; digit <= UINT8_MAX; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++)
            spare[starts[(uint8_t)(rungs[i].key >> shift)]++] = rungs[i];
        memcpy(rungs, spare, count * sizeof *rungs);
    }
    free(spare);
}

void ladder_fill(struct ladder *ladder, struct rung *rungs, size_t count)
{
    if (count > 1)
        sort_by_key(rungs, count);
    for (size_t at = 0; at < count; at += LEAF_FILL)
        add_branch(ladder, ladder->branch_count, rungs + at, MIN(LEAF_FILL, count - at));
    ladder->count = count;
    sum_up(ladder);
}

void ladder_free(struct ladder *ladder)
{
    for (size_t i = 0; i < ladder->branch_count; i++)
        free(ladder->branches[i].leaf);
    free(ladder->branches);
    *ladder = (struct ladder){0};
}

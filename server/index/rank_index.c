/* A sorted array of sorted leaves, with a Fenwick tree over the leaves' counts. The array is moved
 * and its sums are rebuilt only when a leaf is added or removed. */
#include "server/index/rank_index.h"

#include "base/memory.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEAF_SIZE = 256,
    LEAF_FILL = LEAF_SIZE * 7 / 8,
};

struct rank_index_branch {
    struct rank_entry min; /* a copy of the leaf's first, which saves a cache miss in each step */
    struct rank_entry *leaf;
    size_t count; /* never 0 */
    size_t sum;   /* of the counts of the last fenwick_width() branches up to this one */
};

struct leaf_position {
    size_t branch;
    size_t index;
};

int rank_index_order_items(const void *a, const void *b)
{
    const struct rank_item *first = ((const struct rank_entry *)a)->item;
    const struct rank_item *second = ((const struct rank_entry *)b)->item;
    if (first == second)
        return 0;
    if (!first || !second)
        return first ? 1 : -1;
    const int by_name = strcmp(first->name, second->name);
    return by_name ? by_name : strcmp(first->id, second->id);
}

static int compare(const struct rank_entry *a, const struct rank_entry *b, uint64_t payload_bits)
{
    if ((a->key ^ b->key) & ~payload_bits)
        return ORDER(a->key & ~payload_bits, b->key & ~payload_bits);
    return a->subkey != b->subkey ? ORDER(a->subkey, b->subkey) : rank_index_order_items(a, b);
}

int rank_index_order(const void *a, const void *b)
{
    return compare(a, b, 0);
}

static size_t fenwick_width(size_t branch)
{
    return (branch + 1) & ~branch;
}

static void rebuild_sums(struct rank_index *rank_index)
{
    struct rank_index_branch *branches = rank_index->branches;
    for (size_t i = 0; i < rank_index->branch_count; i++)
        branches[i].sum = branches[i].count;
    for (size_t i = 0; i < rank_index->branch_count; i++)
        if (i + fenwick_width(i) < rank_index->branch_count)
            branches[i + fenwick_width(i)].sum += branches[i].sum;
}

static void count_change(struct rank_index *rank_index, size_t branch, ptrdiff_t change)
{
    rank_index->count += (size_t)change;
    rank_index->branches[branch].count += (size_t)change;
    rank_index->branches[branch].min = rank_index->branches[branch].leaf[0];
    for (size_t i = branch; i < rank_index->branch_count; i += fenwick_width(i))
        rank_index->branches[i].sum += (size_t)change;
}

/* Returns where the entry is, or where it would be inserted. */
static struct leaf_position find(const struct rank_index *rank_index,
                                 const struct rank_entry *wanted)
{
    struct leaf_position at = {0, 0};
    for (size_t left = rank_index->branch_count; left > 1; left -= left / 2)
        if (compare(wanted, &rank_index->branches[at.branch + left / 2].min,
                    rank_index->payload_bits) >= 0)
            at.branch += left / 2;
    const struct rank_index_branch *branch = &rank_index->branches[at.branch];
    for (size_t end = branch->count; at.index < end;) {
        const size_t middle = (at.index + end) / 2;
        if (compare(&branch->leaf[middle], wanted, rank_index->payload_bits) < 0)
            at.index = middle + 1;
        else
            end = middle;
    }
    return at;
}

static void add_branch(struct rank_index *rank_index, size_t at, const struct rank_entry *entries,
                       size_t count)
{
    struct rank_entry *leaf = memory_resize(NULL, LEAF_SIZE, sizeof *leaf);
    memcpy(leaf, entries, count * sizeof *leaf);
    rank_index->branches = memory_resize(rank_index->branches, rank_index->branch_count + 1,
                                         sizeof *rank_index->branches);
    struct rank_index_branch *branch = &rank_index->branches[at];
    memmove(branch + 1, branch, (rank_index->branch_count++ - at) * sizeof *branch);
    *branch = (struct rank_index_branch){leaf[0], leaf, count, count};
}

/* Removes a branch, after moving any entries that it has to the end of the previous one. */
static void drop_branch(struct rank_index *rank_index, size_t at)
{
    struct rank_index_branch *branch = &rank_index->branches[at];
    if (branch->count) {
        memcpy(branch[-1].leaf + branch[-1].count, branch->leaf,
               branch->count * sizeof *branch->leaf);
        branch[-1].count += branch->count;
    }
    free(branch->leaf);
    memmove(branch, branch + 1, (--rank_index->branch_count - at) * sizeof *branch);
    rebuild_sums(rank_index);
}

void rank_index_insert(struct rank_index *rank_index, struct rank_entry entry)
{
    if (!rank_index->count) {
        rank_index_fill(rank_index, &entry, 1);
        return;
    }
    const struct leaf_position at = find(rank_index, &entry);
    struct rank_index_branch *branch = &rank_index->branches[at.branch];
    memmove(&branch->leaf[at.index + 1], &branch->leaf[at.index],
            (branch->count - at.index) * sizeof entry);
    branch->leaf[at.index] = entry;
    count_change(rank_index, at.branch, 1);
    if (branch->count == LEAF_SIZE) {
        branch->count = LEAF_SIZE / 2;
        add_branch(rank_index, at.branch + 1, branch->leaf + LEAF_SIZE / 2, LEAF_SIZE / 2);
        rebuild_sums(rank_index);
    }
}

void rank_index_remove(struct rank_index *rank_index, struct rank_entry entry)
{
    const struct leaf_position at = find(rank_index, &entry);
    struct rank_index_branch *branch = &rank_index->branches[at.branch];
    assert(at.index < branch->count && branch->leaf[at.index].item == entry.item);
    memmove(&branch->leaf[at.index], &branch->leaf[at.index + 1],
            (branch->count - 1 - at.index) * sizeof entry);
    count_change(rank_index, at.branch, -1);
    if (!rank_index->count)
        rank_index_free(rank_index);
    else if (!branch->count || (at.branch && branch[-1].count + branch->count <= LEAF_SIZE / 2))
        drop_branch(rank_index, at.branch);
}

size_t rank_index_place(const struct rank_index *rank_index, struct rank_entry entry)
{
    if (!rank_index->count)
        return 0;
    const struct leaf_position at = find(rank_index, &entry);
    size_t place = at.index;
    for (size_t before = at.branch; before; before -= fenwick_width(before - 1))
        place += rank_index->branches[before - 1].sum;
    return place;
}

size_t rank_index_read(const struct rank_index *rank_index, size_t place, size_t max,
                       struct rank_entry *entries)
{
    struct leaf_position at = {0, place};
    size_t step = 1;
    while (step * 2 <= rank_index->branch_count)
        step *= 2;
    for (; step; step /= 2)
        if (at.branch + step <= rank_index->branch_count &&
            rank_index->branches[at.branch + step - 1].sum <= at.index) {
            at.branch += step;
            at.index -= rank_index->branches[at.branch - 1].sum;
        }

    size_t count = 0;
    for (; count < max && at.branch < rank_index->branch_count; at.branch++, at.index = 0) {
        const struct rank_index_branch *branch = &rank_index->branches[at.branch];
        const size_t taken = MIN(max - count, branch->count - at.index);
        memcpy(entries + count, branch->leaf + at.index, taken * sizeof *entries);
        count += taken;
    }
    return count;
}

/* Returns a byte of the entry's subkey and key, counting from the least significant. */
static uint8_t sort_byte(const struct rank_entry *entry, unsigned byte)
{
    return (uint8_t)(byte < sizeof entry->subkey ? (uint64_t)entry->subkey >> 8 * byte
                                                 : entry->key >> 8 * (byte - sizeof entry->subkey));
}

/* A stable radix sort, which never reads an item. */
static void sort_by_key(struct rank_entry *entries, size_t count, uint64_t payload_bits)
{
    struct rank_entry differing = {0};
    for (size_t i = 0; i < count; i++) {
        differing.key |= (entries[i].key ^ entries[0].key) & ~payload_bits;
        differing.subkey |= entries[i].subkey ^ entries[0].subkey;
    }
    struct rank_entry *spare = memory_resize(NULL, count, sizeof *spare);
    for (unsigned byte = 0; byte < sizeof differing.subkey + sizeof differing.key; byte++) {
        const uint8_t mask = sort_byte(&differing, byte);
        if (!mask)
            continue;
        size_t starts[UINT8_MAX + 2] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(sort_byte(&entries[i], byte) & mask) + 1]++;
        for (size_t digit = 1; digit <= UINT8_MAX; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++)
            spare[starts[sort_byte(&entries[i], byte) & mask]++] = entries[i];
        memcpy(entries, spare, count * sizeof *entries);
    }
    free(spare);
}

void rank_index_fill(struct rank_index *rank_index, struct rank_entry *entries, size_t count)
{
    assert(!rank_index->count);
    if (count > 1)
        sort_by_key(entries, count, rank_index->payload_bits);
    for (size_t at = 0; at < count; at += LEAF_FILL)
        add_branch(rank_index, rank_index->branch_count, entries + at, MIN(LEAF_FILL, count - at));
    rank_index->count = count;
    rebuild_sums(rank_index);
}

void rank_index_free(struct rank_index *rank_index)
{
    for (size_t i = 0; i < rank_index->branch_count; i++)
        free(rank_index->branches[i].leaf);
    free(rank_index->branches);
    *rank_index = (struct rank_index){.payload_bits = rank_index->payload_bits};
}

/* A sorted list of entries that can be searched by value and read by position, both in O(log n).
 * Entries are ordered by key, then by subkey, then by their items. A zeroed index is empty. Many
 * threads may read it, or one may change it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Embedded in whatever is indexed. Its texts must keep their values while it is in an index. */
struct rank_item {
    const char *name;
    const char *id;
};

/* It is packed, because a million objects have some twenty million entries. */
struct __attribute__((packed)) rank_entry {
    uint64_t key;
    struct rank_item *item;
    uint16_t subkey;
};

struct rank_index {
    struct rank_index_branch *branches;
    size_t branch_count;
    size_t count;
    /* Bits of the key that only carry data, and play no part in the order. The owner may set this
     * while the index is empty. */
    uint64_t payload_bits;
};

/* The positions from `start` up to, but without, `end`. */
struct rank_range {
    size_t start;
    size_t end;
};

static inline size_t rank_range_size(struct rank_range range)
{
    return range.end - range.start;
}

void rank_index_insert(struct rank_index *rank_index, struct rank_entry entry);
/* The entry must be in the index. An empty index holds no memory. */
void rank_index_remove(struct rank_index *rank_index, struct rank_entry entry);

/* Returns how many entries come before this one, which need not be in the index. An entry without
 * an item comes before all that have its key and subkey. */
size_t rank_index_place(const struct rank_index *rank_index, struct rank_entry entry);

/* Copies up to `max` entries, starting at position `place`, and returns how many. */
size_t rank_index_read(const struct rank_index *rank_index, size_t place, size_t max,
                       struct rank_entry *entries);

/* Fills an empty index. The entries' keys may be in any order, but entries with equal keys must be
 * ordered by their items. The array is left sorted. */
void rank_index_fill(struct rank_index *rank_index, struct rank_entry *entries, size_t count);

/* These compare two entries for qsort(): as an index without payload bits does, and by their items
 * alone, which is by name and then by id. */
int rank_index_order(const void *a, const void *b);
int rank_index_order_items(const void *a, const void *b);

void rank_index_free(struct rank_index *rank_index);

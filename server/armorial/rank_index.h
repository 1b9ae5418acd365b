/* Members in the order of a key, then a name, then an id, which can also be found by their place.
 * A zeroed ladder is empty. Many threads may read it, or one may change it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Part of whatever is on a ladder. Its texts must not change their order while it is. */
struct rank_key {
    const char *name;
    const char *id;
};

struct rank_entry {
    uint64_t key;
    struct rank_key *sort_key;
};

struct rank_index {
    struct rank_index_branch *branches;
    size_t branch_count;
    size_t count;
};

void rank_index_insert(struct rank_index *rank_index, struct rank_entry entry);
/* The rung must be there. An empty ladder holds no memory. */
void rank_index_remove(struct rank_index *rank_index, struct rank_entry entry);

/* How many rungs come before this one, which need not be there. With no climber, it stands before
 * all that have its key. */
size_t rank_index_place(const struct rank_index *rank_index, struct rank_entry entry);

/* Copies up to `most` rungs from a place on, and returns how many. */
size_t rank_index_read(const struct rank_index *rank_index, size_t place, size_t max,
                       struct rank_entry *entries);

/* Fills an empty ladder from rungs in any order of keys, whose climbers are in order wherever keys
 * are equal. The array is left in the ladder's order. */
void rank_index_fill(struct rank_index *rank_index, struct rank_entry *entries, size_t count);

/* For qsort(). */
int rank_index_order(const void *a, const void *b);

void rank_index_free(struct rank_index *rank_index);

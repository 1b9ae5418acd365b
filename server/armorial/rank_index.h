/* Members in the order of a key, then a name, then an id, which can also be found by their place.
 * A zeroed ladder is empty. Many threads may read it, or one may change it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Part of whatever is on a ladder. Its texts must not change their order while it is. */
struct climber {
    const char *name;
    const char *id;
};

struct rung {
    uint64_t key;
    struct climber *climber;
};

struct ladder {
    struct ladder_branch *branches;
    size_t branch_count;
    size_t count;
};

void ladder_insert(struct ladder *ladder, struct rung rung);
/* The rung must be there. An empty ladder holds no memory. */
void ladder_remove(struct ladder *ladder, struct rung rung);

/* How many rungs come before this one, which need not be there. With no climber, it stands before
 * all that have its key. */
size_t ladder_place(const struct ladder *ladder, struct rung rung);

/* Copies up to `most` rungs from a place on, and returns how many. */
size_t ladder_read(const struct ladder *ladder, size_t place, size_t most, struct rung *rungs);

/* Fills an empty ladder from rungs in any order of keys, whose climbers are in order wherever keys
 * are equal. The array is left in the ladder's order. */
void ladder_fill(struct ladder *ladder, struct rung *rungs, size_t count);

/* For qsort(). */
int ladder_order(const void *a, const void *b);

void ladder_free(struct ladder *ladder);

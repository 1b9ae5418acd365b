/* A ring: members of an id_pool in the order of their keys, with the last next to the first. Keys
 * may repeat, and a new member then comes after its equals. One thread at a time. */
#pragma once

#include "server/index/id_pool.h"

/* What all the rings with one order have in common. */
struct ring_order {
    struct id_pool *leaves; /* from ring_new_pool() */
    const struct id_pool *members;
    size_t leaf_offset; /* of a uint32_t in each member, which is the ring's to use */
    /* Rings store no keys, to save memory. A member's key must not change while it is in a ring. */
    uint64_t (*key_of)(const void *context, const void *member);
    const void *context;
};

/* A zeroed ring is empty, and an empty ring holds no memory. */
struct ring {
    struct ring_branch *branches;
    uint32_t branch_count;
    uint32_t count;
};

/* Returns a pool for the leaves of any number of rings. */
struct id_pool ring_new_pool(void);

void ring_insert(const struct ring_order *order, struct ring *ring, uint32_t member);
void ring_remove(const struct ring_order *order, struct ring *ring, uint32_t member);

struct ring_insertion {
    uint64_t key;
    uint32_t member;
};

/* Inserts many members into rings that are empty, much faster than one by one. `ring_of` says which
 * ring each belongs in. The array is left sorted. */
void ring_fill(const struct ring_order *order, struct ring_insertion *insertions, size_t count,
               struct ring *(*ring_of)(const void *member));

/* Starts to load what ring_neighbours() will read into the cache. */
void ring_prefetch(const struct ring_order *order, uint32_t member);

/* Writes up to `per_side` members from each side of this one, nearest first and none twice. Returns
 * how many. */
size_t ring_neighbours(const struct ring_order *order, const struct ring *ring, uint32_t member,
                       size_t per_side, uint32_t *neighbours);

/* Frees a ring that may have members, but not its leaves: the caller frees their whole pool. */
void ring_free(struct ring *ring);

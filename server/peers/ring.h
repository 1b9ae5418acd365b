/* Nodes in the order of their keys, with the last next to the first. Keys may repeat: a newcomer
 * is then placed after its equals. One thread at a time. */
#pragma once

#include "base/pool.h"

#include <stdint.h>

/* Lives inside a member, which must not move while it is in the ring. */
struct ring_node {
    struct ring_leaf *leaf;
};

/* Set `leaves`, and zero the rest. */
struct ring {
    struct pool *leaves;
    struct ring_branch *branches;
    size_t branch_count;
    size_t count;
};

/* For the leaves of any number of rings. */
struct pool ring_new_pool(void);

void ring_insert(struct ring *ring, uint64_t key, struct ring_node *node);

struct ring_insertion {
    uint64_t key;
    struct ring *ring;
    struct ring_node *node;
};

/* Does as many insertions, but in an order that keeps their leaves in the cache. */
void ring_insert_all(const struct ring_insertion *insertions, size_t count);

/* An empty ring holds no memory. */
void ring_remove(struct ring *ring, struct ring_node *node);

/* Starts to fetch what ring_neighbours() will read. */
void ring_prefetch(const struct ring_node *node);

/* Writes up to `reach` nodes from each side of this one, nearest first and none twice. Returns how
 * many. */
size_t ring_neighbours(const struct ring *ring, const struct ring_node *node, size_t reach,
                       struct ring_node **neighbours);

/* Only along with its pool. */
void ring_free(struct ring *ring);

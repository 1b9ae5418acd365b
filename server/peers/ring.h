/* Members in the order of their keys, with the last next to the first. A zeroed ring is empty. One
 * thread at a time. Keys may repeat, but a member is in a ring only once. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct ring {
    struct ring_branch *branches;
    size_t branch_count;
    size_t count;
};

void ring_insert(struct ring *ring, uint64_t key, void *member);

/* The member must be there, under this key. An empty ring holds no memory. */
void ring_remove(struct ring *ring, uint64_t key, void *member);

/* Writes up to `reach` members from each side of one that is there, nearest first and none twice.
 * Returns how many. */
size_t ring_neighbours(const struct ring *ring, uint64_t key, void *member, size_t reach,
                       void **neighbours);

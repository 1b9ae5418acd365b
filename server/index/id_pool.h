/* An allocator whose items are named by 32-bit ids. An id takes half the memory of a pointer, and
 * the registry holds seven of them for each peer.
 *
 * Items lie in huge pages and never move. Released ids are reused, and memory returns to the system
 * only in id_pool_free(). No item has the id 0, which stands for "none". One thread at a time. */
#pragma once

#include "base/memory.h"

#include <stdint.h>

/* Set `item_size` to a power of two, and zero the rest. */
struct id_pool {
    size_t item_size;
    char **pages;
    uint32_t last;      /* the highest id that has been used */
    uint32_t free_list; /* each released item starts with the id of the next */
};

/* Returns the id of a zeroed item. */
uint32_t id_pool_alloc(struct id_pool *pool);

/* Zeroes all but the item's first four bytes, so that a scan of all ids can tell that it is free.
 */
void id_pool_release(struct id_pool *pool, uint32_t id);

/* Returns the item of an id from 1 to `last`. */
static inline void *id_pool_item(const struct id_pool *pool, uint32_t id)
{
    const size_t offset = id * pool->item_size;
    return pool->pages[offset / HUGE_PAGE] + offset % HUGE_PAGE;
}

/* Frees every item, and leaves the pool ready for use. */
void id_pool_free(struct id_pool *pool);

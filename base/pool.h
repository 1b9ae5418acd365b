/* An allocator for very many items of one size that are accessed at random, such as a million
 * peers. The items lie side by side in huge pages, which reduces TLB misses. Released items are
 * reused, and memory returns to the system only in pool_free(). Only one thread at a time may use a
 * pool. */
#pragma once

#include <stddef.h>

/* Set `item_size`, and zero the rest. Items are aligned for pointers and 64-bit numbers. */
struct pool {
    size_t item_size;
    struct pool_block *blocks;
    size_t used;     /* bytes of the newest block */
    void *free_list; /* each released item points to the next */
};

/* Returns a zeroed item, which is valid until pool_release() or pool_free(). */
__attribute__((returns_nonnull)) void *pool_alloc(struct pool *pool);
void pool_release(struct pool *pool, void *item);

/* Frees every item, and leaves the pool ready for use. */
void pool_free(struct pool *pool);

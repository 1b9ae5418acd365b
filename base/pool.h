/* Memory for very many items of one size that are read at random, such as a million peers. They lie
 * side by side in huge pages, so reaching one does not also miss in the page tables. What is given
 * back is used again, and returns to the system only with the pool. One thread at a time. */
#pragma once

#include <stddef.h>

/* Set `item_size`, and zero the rest. Items are aligned for pointers and 64-bit numbers. */
struct pool {
    size_t item_size;
    struct pool_block *blocks;
    size_t used; /* bytes of the newest block */
    void *spare; /* each item that was given back points to the next */
};

/* A zeroed item. */
__attribute__((returns_nonnull)) void *pool_alloc(struct pool *pool);
void pool_release(struct pool *pool, void *item);

/* Frees every item, and leaves the pool ready for use. */
void pool_free(struct pool *pool);

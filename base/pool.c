#include "base/pool.h"

#include "base/memory.h"

#include <assert.h>
#include <sanitizer/asan_interface.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_BLOCK = 16 * 1024,
};

struct pool_block {
    struct pool_block *older;
    size_t size; /* including this header */
};

static void add_block(struct pool *pool)
{
    assert(pool->item_size >= sizeof pool->free_list);
    assert(pool->item_size <= FIRST_BLOCK - sizeof(struct pool_block));
    const size_t size = pool->blocks ? MIN(2 * pool->blocks->size, HUGE_PAGE) : FIRST_BLOCK;
    struct pool_block *block = memory_alloc_scattered(1, size);
    *block = (struct pool_block){pool->blocks, size};
    ASAN_POISON_MEMORY_REGION(block + 1, size - sizeof *block);
    pool->blocks = block;
    pool->used = sizeof *block;
}

void *pool_alloc(struct pool *pool)
{
    void *item = pool->free_list;
    if (item) {
        ASAN_UNPOISON_MEMORY_REGION(item, pool->item_size);
        memcpy(&pool->free_list, item, sizeof pool->free_list);
        return memset(item, 0, pool->item_size);
    }
    if (!pool->blocks || pool->used + pool->item_size > pool->blocks->size)
        add_block(pool);
    item = (char *)pool->blocks + pool->used;
    pool->used += pool->item_size;
    ASAN_UNPOISON_MEMORY_REGION(item, pool->item_size);
    return item;
}

void pool_release(struct pool *pool, void *item)
{
    memcpy(item, &pool->free_list, sizeof pool->free_list);
    pool->free_list = item;
    ASAN_POISON_MEMORY_REGION(item, pool->item_size);
}

void pool_free(struct pool *pool)
{
    while (pool->blocks) {
        struct pool_block *block = pool->blocks;
        pool->blocks = block->older;
        free(block);
    }
    *pool = (struct pool){.item_size = pool->item_size};
}

#include "server/index/id_pool.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static size_t page_count(const struct id_pool *pool)
{
    return pool->last ? pool->last * pool->item_size / HUGE_PAGE + 1 : 0;
}

uint32_t id_pool_alloc(struct id_pool *pool)
{
    const uint32_t reused = pool->free_list;
    if (reused) {
        uint32_t *next = id_pool_item(pool, reused);
        pool->free_list = *next;
        *next = 0;
        return reused;
    }
    assert(pool->item_size >= sizeof pool->free_list && HUGE_PAGE % pool->item_size == 0);
    assert(pool->last < UINT32_MAX);
    const size_t pages = page_count(pool);
    pool->last++;
    if (page_count(pool) > pages) {
        pool->pages = memory_resize(pool->pages, pages + 1, sizeof *pool->pages);
        pool->pages[pages] = memory_alloc_scattered(1, HUGE_PAGE);
    }
    return pool->last;
}

void id_pool_release(struct id_pool *pool, uint32_t id)
{
    uint32_t *next = memset(id_pool_item(pool, id), 0, pool->item_size);
    *next = pool->free_list;
    pool->free_list = id;
}

void id_pool_free(struct id_pool *pool)
{
    for (size_t i = 0; i < page_count(pool); i++)
        free(pool->pages[i]);
    free(pool->pages);
    *pool = (struct id_pool){.item_size = pool->item_size};
}

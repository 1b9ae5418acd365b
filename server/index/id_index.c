/* Open addressing with linear probing. A slot with the id 0 is empty. */
#include "server/index/id_index.h"

#include "base/memory.h"
#include "base/random.h"

#include <assert.h>
#include <stdlib.h>

enum {
    MIN_CAPACITY = 8,
};

struct id_slot {
    uint32_t hash;
    uint32_t id;
};

static uint32_t hash_of(const struct id_index *index, uint64_t key)
{
    return (uint32_t)(random_mix(key ^ index->seed) >> 32);
}

static size_t home_of(const struct id_index *index, uint32_t hash)
{
    return (size_t)((uint64_t)hash * index->capacity >> 32);
}

static size_t after(const struct id_index *index, size_t position)
{
    return position + 1 == index->capacity ? 0 : position + 1;
}

struct id_search id_index_search(const struct id_index *index, uint64_t key)
{
    const uint32_t hash = hash_of(index, key);
    return (struct id_search){.index = index, .hash = hash, .position = home_of(index, hash)};
}

bool id_search_next(struct id_search *search)
{
    const struct id_index *index = search->index;
    while (index->count && index->slots[search->position].id) {
        const struct id_slot slot = index->slots[search->position];
        search->position = after(index, search->position);
        if (slot.hash == search->hash) {
            search->id = slot.id;
            return true;
        }
    }
    return false;
}

static void put_slot(struct id_index *index, struct id_slot slot)
{
    size_t position = home_of(index, slot.hash);
    while (index->slots[position].id)
        position = after(index, position);
    index->slots[position] = slot;
}

static void resize(struct id_index *index, size_t capacity)
{
    const struct id_index old = *index;
    index->capacity = MAX(capacity, MIN_CAPACITY);
    index->slots = memory_alloc_scattered(index->capacity, sizeof *index->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].id)
            put_slot(index, old.slots[i]);
    free(old.slots);
}

void id_index_add(struct id_index *index, uint64_t key, uint32_t id)
{
    if (++index->count * 4 > index->capacity * 3)
        resize(index, index->capacity * 2);
    put_slot(index, (struct id_slot){hash_of(index, key), id});
}

void id_index_remove(struct id_index *index, uint64_t key, uint32_t id)
{
    size_t hole = home_of(index, hash_of(index, key));
    for (; index->slots[hole].id != id; hole = after(index, hole))
        assert(index->slots[hole].id);
    /* Each later slot whose search would stop at the hole moves back into it. */
    for (size_t i = after(index, hole); index->slots[i].id; i = after(index, i)) {
        const size_t home = home_of(index, index->slots[i].hash);
        if (hole < i ? home <= hole || home > i : home <= hole && home > i) {
            index->slots[hole] = index->slots[i];
            hole = i;
        }
    }
    index->slots[hole] = (struct id_slot){0};
    if (--index->count < index->capacity / 8 && index->capacity > MIN_CAPACITY)
        resize(index, index->capacity / 2);
}

void id_index_prefetch(const struct id_index *index, uint64_t key)
{
    if (index->capacity)
        memory_prefetch(&index->slots[home_of(index, hash_of(index, key))]);
}

void id_index_free(struct id_index *index)
{
    free(index->slots);
    *index = (struct id_index){.seed = index->seed};
}

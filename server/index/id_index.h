/* A hash index from 64-bit keys to the ids of an id_pool. Several ids may have one key.
 *
 * It takes half the memory of a struct table, because it keeps only a 32-bit hash of each key. So a
 * search now and then also gives an id of another key, and the caller must check each item:
 *
 *     for (struct id_search search = id_index_search(index, key); id_search_next(&search);)
 *         if (key_of(search.id) == key)
 *             return search.id;
 *
 * One thread at a time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Set `seed` to a secret number, so that nobody can choose keys that collide. Zero the rest. */
struct id_index {
    uint64_t seed;
    struct id_slot *slots;
    size_t capacity;
    size_t count;
};

/* It is valid until the index changes. */
struct id_search {
    uint32_t id;

    const struct id_index *index;
    uint32_t hash;
    size_t position;
};

struct id_search id_index_search(const struct id_index *index, uint64_t key);
/* Sets `id` to the next candidate. Returns false if there is none. */
bool id_search_next(struct id_search *search);

void id_index_add(struct id_index *index, uint64_t key, uint32_t id);
/* The id must have been added with that key. */
void id_index_remove(struct id_index *index, uint64_t key, uint32_t id);

/* Starts to load the key's slot into the cache. */
void id_index_prefetch(const struct id_index *index, uint64_t key);

void id_index_free(struct id_index *index);

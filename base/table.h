/* A hash table from 64-bit keys to numbers or pointers. It grows and shrinks by itself, and callers
 * cannot choose keys that collide. A zeroed table is empty. One thread at a time.
 *
 * A value of 0 or NULL means "absent": setting it removes the key. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct table_slot {
    uint64_t key;
    union {
        uint64_t number;
        void *pointer;
    };
};

struct table {
    struct table_slot *slots;
    size_t capacity;
    size_t count;
    uint64_t seed;
};

uint64_t table_number(const struct table *table, uint64_t key);
void table_set_number(struct table *table, uint64_t key, uint64_t number);
void table_add(struct table *table, uint64_t key, int64_t change);

void *table_pointer(const struct table *table, uint64_t key);
void table_set_pointer(struct table *table, uint64_t key, void *pointer);

/* Makes room for that many keys in all, which is quicker than growing step by step. */
void table_reserve(struct table *table, size_t count);

/* Starts to fetch the key's slot, for a caller that has other work until it needs it. */
void table_prefetch(const struct table *table, uint64_t key);

/* Visits the used slots in no set order. The table must not change meanwhile. */
#define TABLE_EACH(slot, table) \
    for (const struct table_slot *slot = table_next(table, NULL); slot; \
         slot = table_next(table, slot))
const struct table_slot *table_next(const struct table *table, const struct table_slot *after);

/* Leaves the table empty and ready for use. The second also calls free() on each pointer. */
void table_free(struct table *table);
void table_free_with_values(struct table *table);

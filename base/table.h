/* A hash table from 64-bit keys to numbers or pointers. It grows and shrinks by itself. The hash
 * has a random seed, so a remote caller cannot choose keys that collide. A zeroed table is empty.
 * Only one thread at a time may use a table.
 *
 * A value of 0 or NULL means "absent": a missing key reads as that value, and setting it removes
 * the key. */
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
/* Adds `change`, which may be negative, to the key's number. */
void table_add(struct table *table, uint64_t key, int64_t change);

void *table_pointer(const struct table *table, uint64_t key);
void table_set_pointer(struct table *table, uint64_t key, void *pointer);

/* Allocates space for `count` keys in total, which is faster than growing step by step. */
void table_reserve(struct table *table, size_t count);

/* Starts to load the key's slot into the cache, for a caller that has other work to do first. */
void table_prefetch(const struct table *table, uint64_t key);

/* Visits the used slots in no set order. The table must not change meanwhile. */
#define TABLE_EACH(slot, table) \
    for (const struct table_slot *slot = table_next(table, NULL); slot; \
         slot = table_next(table, slot))
const struct table_slot *table_next(const struct table *table, const struct table_slot *after);

/* Frees the slots, and leaves the table empty and ready for use. */
void table_free(struct table *table);
/* Calls free() on each pointer in the table, and then table_free(). */
void table_free_with_values(struct table *table);

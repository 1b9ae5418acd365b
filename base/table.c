/* Open addressing with linear probing. The capacity need not be a power of two, so that a table of
 * a million peers is not half empty. */
#include "base/table.h"

#include "base/memory.h"
#include "base/os/system.h"
#include "base/random.h"

#include <stdlib.h>

enum {
    MIN_CAPACITY = 8,
    /* A smaller table has no seed: even if all its keys collide, that costs less than asking the
     * kernel for one. */
    MIN_SEEDED_CAPACITY = 128,
};

static size_t home_index(const struct table *table, uint64_t key)
{
    return (size_t)((random_mix(key ^ table->seed) >> 32) * table->capacity >> 32);
}

static size_t next_index(const struct table *table, size_t index)
{
    return index + 1 == table->capacity ? 0 : index + 1;
}

/* Returns the key's slot, or the empty slot where the key would go. */
static struct table_slot *find_slot(const struct table *table, uint64_t key)
{
    size_t index = home_index(table, key);
    while (table->slots[index].number && table->slots[index].key != key)
        index = next_index(table, index);
    return &table->slots[index];
}

static void resize(struct table *table, size_t capacity)
{
    struct table resized = {memory_alloc_scattered(capacity, sizeof *table->slots), capacity,
                            table->count, table->seed};
    if (!resized.seed && capacity >= MIN_SEEDED_CAPACITY &&
        !system_random(&resized.seed, sizeof resized.seed))
        resized.seed = (uintptr_t)resized.slots;
    for (size_t i = 0; i < table->capacity; i++)
        if (table->slots[i].number)
            *find_slot(&resized, table->slots[i].key) = table->slots[i];
    free(table->slots);
    *table = resized;
}

/* Closes the hole by moving back each later slot whose search would have stopped at it. */
static void remove_slot(struct table *table, struct table_slot *slot)
{
    size_t hole = (size_t)(slot - table->slots);
    for (size_t i = next_index(table, hole); table->slots[i].number; i = next_index(table, i)) {
        const size_t home = home_index(table, table->slots[i].key);
        if (hole < i ? home <= hole || home > i : home <= hole && home > i) {
            table->slots[hole] = table->slots[i];
            hole = i;
        }
    }
    table->slots[hole] = (struct table_slot){0};
    if (--table->count < table->capacity / 8 && table->capacity > MIN_CAPACITY)
        resize(table, MAX(table->capacity / 2, MIN_CAPACITY));
}

static void set_slot(struct table *table, struct table_slot value)
{
    struct table_slot *slot = table->capacity ? find_slot(table, value.key) : NULL;
    if (slot && slot->number) {
        if (value.number)
            *slot = value;
        else
            remove_slot(table, slot);
    } else if (value.number) {
        if (!slot || (table->count + 1) * 4 > table->capacity * 3) {
            resize(table, MAX(table->capacity + table->capacity / 2, MIN_CAPACITY));
            slot = find_slot(table, value.key);
        }
        *slot = value;
        table->count++;
    }
}

uint64_t table_number(const struct table *table, uint64_t key)
{
    return table->capacity ? find_slot(table, key)->number : 0;
}

void table_set_number(struct table *table, uint64_t key, uint64_t number)
{
    set_slot(table, (struct table_slot){key, {.number = number}});
}

void table_add(struct table *table, uint64_t key, int64_t change)
{
    table_set_number(table, key, table_number(table, key) + (uint64_t)change);
}

void table_reserve(struct table *table, size_t count)
{
    if (count * 4 > table->capacity * 3)
        resize(table, MAX(count + count / 2, MIN_CAPACITY));
}

void table_prefetch(const struct table *table, uint64_t key)
{
    if (table->capacity)
        memory_prefetch(&table->slots[home_index(table, key)]);
}

void *table_pointer(const struct table *table, uint64_t key)
{
    return table->capacity ? find_slot(table, key)->pointer : NULL;
}

void table_set_pointer(struct table *table, uint64_t key, void *pointer)
{
    struct table_slot slot = {key, {.number = 0}};
    slot.pointer = pointer;
    set_slot(table, slot);
}

const struct table_slot *table_next(const struct table *table, const struct table_slot *after)
{
    for (size_t i = after ? (size_t)(after - table->slots) + 1 : 0; i < table->capacity; i++)
        if (table->slots[i].number)
            return &table->slots[i];
    return NULL;
}

void table_free(struct table *table)
{
    free(table->slots);
    *table = (struct table){0};
}

void table_free_with_values(struct table *table)
{
    TABLE_EACH (slot, table)
        free(slot->pointer);
    table_free(table);
}

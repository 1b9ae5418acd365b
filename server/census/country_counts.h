/* How much of each species lives in one country: a hash table that holds the figures themselves,
 * since every report changes forty of them, and each pointer to follow would be a cache miss. Set
 * `seed`, and zero the rest. One thread at a time. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct stock {
    int64_t species;     /* the id of its name */
    struct tally *tally; /* of the species in all countries. NULL in an empty place */
    uint64_t population;
    uint64_t peers;
};

struct stocks {
    uint64_t seed; /* a secret, so that callers cannot choose species that collide */
    struct stock *places;
    size_t capacity; /* a power of two, or 0 */
    size_t count;
};

/* NULL if the species has none. */
struct stock *stocks_find(const struct stocks *stocks, int64_t species);
void stocks_prefetch(const struct stocks *stocks, int64_t species);

/* For a species that has none. Other stocks may move. */
struct stock *stocks_add(struct stocks *stocks, int64_t species, struct tally *tally);

/* Drops those without peers. With none left, it holds no memory. */
void stocks_drop_empty(struct stocks *stocks);

void stocks_free(struct stocks *stocks);

/* How much of each species lives in one country: a hash table that holds the figures themselves,
 * since every report changes forty of them, and each pointer to follow would be a cache miss. Set
 * `seed`, and zero the rest. One thread at a time. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct country_count {
    int64_t species;     /* the id of its name */
    struct tally *tally; /* of the species in all countries. NULL in an empty slot */
    uint64_t population;
    uint64_t peers;
};

struct country_counts {
    uint64_t seed; /* a secret, so that callers cannot choose species that collide */
    struct country_count *slots;
    size_t capacity; /* a power of two, or 0 */
    size_t count;
};

/* Returns NULL if the species has no entry. */
struct country_count *country_counts_find(const struct country_counts *counts, int64_t species);
void country_counts_prefetch(const struct country_counts *counts, int64_t species);

/* Adds an entry for a species that has none. Pointers to other entries become invalid. */
struct country_count *country_counts_add(struct country_counts *counts, int64_t species,
                                         struct tally *tally);

/* Drops the entries without peers. An empty table holds no memory. */
void country_counts_drop_empty(struct country_counts *counts);

void country_counts_free(struct country_counts *counts);

#include "server/census/country_counts.h"

#include "base/memory.h"
#include "base/random.h"

#include <stdlib.h>

enum {
    SMALLEST = 4,
};

static size_t home_of(const struct country_counts *counts, int64_t species)
{
    return (size_t)random_mix((uint64_t)species ^ counts->seed) & (counts->capacity - 1);
}

/* Returns the species' slot, or the empty one where it would go. */
static struct country_count *place_of(const struct country_counts *counts, int64_t species)
{
    size_t index = home_of(counts, species);
    while (counts->slots[index].species != species && counts->slots[index].tally)
        index = (index + 1) & (counts->capacity - 1);
    return &counts->slots[index];
}

/* Keeps the entries that have peers, and leaves room for `extra` more. */
static void rebuild(struct country_counts *counts, size_t extra)
{
    struct country_counts kept = {counts->seed};
    for (size_t i = 0; i < counts->capacity; i++)
        kept.count += counts->slots[i].peers > 0;
    if (kept.count + extra) {
        for (kept.capacity = SMALLEST; kept.capacity < 2 * (kept.count + extra);)
            kept.capacity *= 2;
        kept.slots = memory_alloc(kept.capacity, sizeof *kept.slots);
        for (size_t i = 0; i < counts->capacity; i++)
            if (counts->slots[i].peers)
                *place_of(&kept, counts->slots[i].species) = counts->slots[i];
    }
    free(counts->slots);
    *counts = kept;
}

struct country_count *country_counts_find(const struct country_counts *counts, int64_t species)
{
    struct country_count *slot = counts->capacity ? place_of(counts, species) : NULL;
    return slot && slot->tally ? slot : NULL;
}

void country_counts_prefetch(const struct country_counts *counts, int64_t species)
{
    if (counts->capacity)
        memory_prefetch(&counts->slots[home_of(counts, species)]);
}

struct country_count *country_counts_add(struct country_counts *counts, int64_t species,
                                         struct tally *tally)
{
    if (2 * counts->count >= counts->capacity)
        rebuild(counts, 1 + counts->count / 2);
    struct country_count *slot = place_of(counts, species);
    *slot = (struct country_count){species, tally};
    counts->count++;
    return slot;
}

void country_counts_drop_empty(struct country_counts *counts)
{
    rebuild(counts, 0);
}

void country_counts_free(struct country_counts *counts)
{
    free(counts->slots);
    *counts = (struct country_counts){counts->seed};
}

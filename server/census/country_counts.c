#include "server/census/country_counts.h"

#include "base/memory.h"
#include "base/random.h"

#include <stdlib.h>

enum {
    SMALLEST = 4,
};

static size_t home_of(const struct stocks *stocks, int64_t species)
{
    return (size_t)random_mix((uint64_t)species ^ stocks->seed) & (stocks->capacity - 1);
}

/* The species' place, or the empty one where it would go. */
static struct stock *place_of(const struct stocks *stocks, int64_t species)
{
    size_t index = home_of(stocks, species);
    while (stocks->places[index].species != species && stocks->places[index].tally)
        index = (index + 1) & (stocks->capacity - 1);
    return &stocks->places[index];
}

/* Keeps the stocks that have peers, and leaves room for `extra` more. */
static void rebuild(struct stocks *stocks, size_t extra)
{
    struct stocks kept = {stocks->seed};
    for (size_t i = 0; i < stocks->capacity; i++)
        kept.count += stocks->places[i].peers > 0;
    if (kept.count + extra) {
        for (kept.capacity = SMALLEST; kept.capacity < 2 * (kept.count + extra);)
            kept.capacity *= 2;
        kept.places = memory_alloc(kept.capacity, sizeof *kept.places);
        for (size_t i = 0; i < stocks->capacity; i++)
            if (stocks->places[i].peers)
                *place_of(&kept, stocks->places[i].species) = stocks->places[i];
    }
    free(stocks->places);
    *stocks = kept;
}

struct stock *stocks_find(const struct stocks *stocks, int64_t species)
{
    struct stock *place = stocks->capacity ? place_of(stocks, species) : NULL;
    return place && place->tally ? place : NULL;
}

void stocks_prefetch(const struct stocks *stocks, int64_t species)
{
    if (stocks->capacity)
        memory_prefetch(&stocks->places[home_of(stocks, species)]);
}

struct stock *stocks_add(struct stocks *stocks, int64_t species, struct tally *tally)
{
    if (2 * stocks->count >= stocks->capacity)
        rebuild(stocks, 1 + stocks->count / 2);
    struct stock *place = place_of(stocks, species);
    *place = (struct stock){species, tally};
    stocks->count++;
    return place;
}

void stocks_drop_empty(struct stocks *stocks)
{
    rebuild(stocks, 0);
}

void stocks_free(struct stocks *stocks)
{
    free(stocks->places);
    *stocks = (struct stocks){stocks->seed};
}

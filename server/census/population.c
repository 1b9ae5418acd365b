/* Reading the live totals. */
#include "server/census/distribution.h"
#include "server/census/state.h"

struct gathering {
    struct arena *arena;
    struct population population;
    struct table totals; /* struct species_total, by the id of its name */
};

static void gather(struct gathering *gathering, const struct known_name *species,
                   uint64_t population, uint64_t peers)
{
    if (!peers)
        return;
    struct species_total *total = table_pointer(&gathering->totals, (uint64_t)species->id);
    if (!total) {
        total = arena_alloc(gathering->arena, 1, sizeof *total);
        total->name = (struct name){arena_text(gathering->arena, species->name.shown),
                                    arena_text(gathering->arena, species->name.key)};
        table_set_pointer(&gathering->totals, (uint64_t)species->id, total);
    }
    total->population += (int64_t)population;
    total->peers += (int64_t)peers;
    gathering->population.total += (int64_t)population;
}

static void gather_realm(struct gathering *gathering, const struct realm *realm)
{
    gathering->population.peers += (int64_t)realm->peers;
    TABLE_EACH (slot, &realm->tallies) {
        const struct tally *tally = slot->pointer;
        gather(gathering, tally->species, tally->population, tally->peers);
    }
}

static void gather_region(struct gathering *gathering, const struct region *region)
{
    gathering->population.peers += (int64_t)region->peers;
    for (size_t i = 0; i < region->stocks.capacity; i++) {
        const struct stock *stock = &region->stocks.places[i];
        if (stock->tally)
            gather(gathering, stock->tally->species, stock->population, stock->peers);
    }
}

static bool fits(const struct known_name *name, const char *wanted)
{
    return !wanted || (name && strcmp(name->name.key, wanted) == 0);
}

static int largest_first(const void *first, const void *second)
{
    const struct species_total *a = first;
    const struct species_total *b = second;
    return a->population != b->population ? ORDER(b->population, a->population)
                                          : strcmp(a->name.key, b->name.key);
}

struct population census_population(struct census *census, const struct slice *slice,
                                    struct arena *arena)
{
    char text[VERSION_TEXT_SIZE];
    const char *line = world_line_key(census->parts->settings, &slice->version, text);
    struct gathering gathering = {arena, .population.as_of = clock_now(census->parts->clock).wall};

    pthread_mutex_lock(&census->lock);
    TABLE_EACH (slot, &census->totals.realms) {
        const struct realm *realm = slot->pointer;
        if (!fits(realm->channel, slice->channel.key) || !fits(realm->line, line))
            continue;
        const struct region *region = table_pointer(&realm->regions, slice->country);
        if (!slice->country)
            gather_realm(&gathering, realm);
        else if (region)
            gather_region(&gathering, region);
    }
    pthread_mutex_unlock(&census->lock);

    TABLE_EACH (slot, &gathering.totals)
        *ARENA_PUSH(arena, gathering.population.species) = *(struct species_total *)slot->pointer;
    table_free(&gathering.totals);
    memory_sort(gathering.population.species.items, gathering.population.species.count,
                sizeof(struct species_total), largest_first);
    return gathering.population;
}

/* The id of a species in the realm, or 0. */
static uint64_t id_in(const struct realm *realm, const struct name *species)
{
    TABLE_EACH (slot, &realm->tallies)
        if (fits(((const struct tally *)slot->pointer)->species, species->key))
            return slot->key;
    return 0;
}

static void add_footholds(struct spread *spread, const struct realm *realm, uint16_t country,
                          const struct name *species, struct arena *arena)
{
    const uint64_t id = species ? id_in(realm, species) : 0;
    struct foothold foothold = {arena_text(arena, realm->channel->name.shown),
                                realm->line ? arena_text(arena, realm->line->name.shown) : NULL};
    TABLE_EACH (slot, &realm->regions) {
        const struct region *region = slot->pointer;
        const struct stock *stock = stocks_find(&region->stocks, (int64_t)id);
        foothold.country = (uint16_t)slot->key;
        foothold.peers = (int64_t)(stock ? stock->peers : species ? 0 : region->peers);
        foothold.population = stock ? (int64_t)stock->population : 0;
        if (foothold.peers && (!country || country == foothold.country))
            *ARENA_PUSH(arena, *spread) = foothold;
    }
}

struct spread census_spread(struct census *census, const struct slice *slice,
                            const struct name *species, struct arena *arena)
{
    char text[VERSION_TEXT_SIZE];
    const char *line = world_line_key(census->parts->settings, &slice->version, text);
    struct spread spread = {0};
    pthread_mutex_lock(&census->lock);
    TABLE_EACH (slot, &census->totals.realms) {
        const struct realm *realm = slot->pointer;
        if (fits(realm->channel, slice->channel.key) && fits(realm->line, line))
            add_footholds(&spread, realm, slice->country, species, arena);
    }
    pthread_mutex_unlock(&census->lock);
    return spread;
}

int64_t census_reporters(struct census *census)
{
    uint64_t count = 0;
    pthread_mutex_lock(&census->lock);
    TABLE_EACH (slot, &census->totals.realms)
        count += ((const struct realm *)slot->pointer)->peers;
    pthread_mutex_unlock(&census->lock);
    return (int64_t)count;
}

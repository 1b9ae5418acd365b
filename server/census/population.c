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

static void gather_partition(struct gathering *gathering, const struct partition *partition)
{
    gathering->population.peers += (int64_t)partition->peers;
    TABLE_EACH (slot, &partition->tallies) {
        const struct tally *tally = slot->pointer;
        gather(gathering, tally->species, tally->population, tally->peers);
    }
}

static void gather_region(struct gathering *gathering, const struct country_totals *in_country)
{
    gathering->population.peers += (int64_t)in_country->peers;
    for (size_t i = 0; i < in_country->counts.capacity; i++) {
        const struct country_count *country_count = &in_country->counts.slots[i];
        if (country_count->tally)
            gather(gathering, country_count->tally->species, country_count->population,
                   country_count->peers);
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
    const char *line =
        settings_line_key(services_settings(census->services), &slice->version, text);
    struct gathering gathering = {arena,
                                  .population.as_of = clock_now(census->services->clock).wall};

    pthread_mutex_lock(&census->lock);
    TABLE_EACH (slot, &census->totals.partitions) {
        const struct partition *partition = slot->pointer;
        if (!fits(partition->channel, slice->channel.key) || !fits(partition->line, line))
            continue;
        const struct country_totals *in_country =
            table_pointer(&partition->countries, slice->country);
        if (!slice->country)
            gather_partition(&gathering, partition);
        else if (in_country)
            gather_region(&gathering, in_country);
    }
    pthread_mutex_unlock(&census->lock);

    TABLE_EACH (slot, &gathering.totals)
        *ARENA_PUSH(arena, gathering.population.species) = *(struct species_total *)slot->pointer;
    table_free(&gathering.totals);
    memory_sort(gathering.population.species.items, gathering.population.species.count,
                sizeof(struct species_total), largest_first);
    return gathering.population;
}

/* Returns the id of a species in the partition, or 0. */
static uint64_t id_in(const struct partition *partition, const struct name *species)
{
    TABLE_EACH (slot, &partition->tallies)
        if (fits(((const struct tally *)slot->pointer)->species, species->key))
            return slot->key;
    return 0;
}

static void add_entries(struct distribution *spread, const struct partition *partition,
                        uint16_t country, const struct name *species, struct arena *arena)
{
    const uint64_t id = species ? id_in(partition, species) : 0;
    struct distribution_entry entry = {
        arena_text(arena, partition->channel->name.shown),
        partition->line ? arena_text(arena, partition->line->name.shown) : NULL};
    TABLE_EACH (slot, &partition->countries) {
        const struct country_totals *in_country = slot->pointer;
        const struct country_count *country_count =
            country_counts_find(&in_country->counts, (int64_t)id);
        entry.country = (uint16_t)slot->key;
        entry.peers = (int64_t)(country_count ? country_count->peers
                                : species     ? 0
                                              : in_country->peers);
        entry.population = country_count ? (int64_t)country_count->population : 0;
        if (entry.peers && (!country || country == entry.country))
            *ARENA_PUSH(arena, *spread) = entry;
    }
}

struct distribution census_distribution(struct census *census, const struct slice *slice,
                                        const struct name *species, struct arena *arena)
{
    char text[VERSION_TEXT_SIZE];
    const char *line =
        settings_line_key(services_settings(census->services), &slice->version, text);
    struct distribution spread = {0};
    pthread_mutex_lock(&census->lock);
    TABLE_EACH (slot, &census->totals.partitions) {
        const struct partition *partition = slot->pointer;
        if (fits(partition->channel, slice->channel.key) && fits(partition->line, line))
            add_entries(&spread, partition, slice->country, species, arena);
    }
    pthread_mutex_unlock(&census->lock);
    return spread;
}

int64_t census_reporters(struct census *census)
{
    uint64_t count = 0;
    pthread_mutex_lock(&census->lock);
    TABLE_EACH (slot, &census->totals.partitions)
        count += ((const struct partition *)slot->pointer)->peers;
    pthread_mutex_unlock(&census->lock);
    return (int64_t)count;
}

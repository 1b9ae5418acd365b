/* Reading the live totals. */
#include "server/census/state.h"

struct gathering {
    struct arena *arena;
    struct population population;
    struct table places; /* by a species' id, its place in the list plus one */
};

static void gather(struct gathering *gathering, const struct region *region)
{
    struct population *population = &gathering->population;
    population->peers += (int64_t)region->peers;
    TABLE_EACH (slot, &region->tallies) {
        const struct tally *tally = slot->pointer;
        if (!tally->peers)
            continue;
        uint64_t place = table_number(&gathering->places, slot->key);
        if (!place) {
            ARENA_PUSH(gathering->arena, population->species)->name =
                (struct name){arena_text(gathering->arena, tally->species->name.shown),
                              arena_text(gathering->arena, tally->species->name.key)};
            place = population->species.count;
            table_set_number(&gathering->places, slot->key, place);
        }
        population->species.items[place - 1].population += (int64_t)tally->population;
        population->species.items[place - 1].peers += (int64_t)tally->peers;
        population->total += (int64_t)tally->population;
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
        const struct region *region =
            slice->country ? table_pointer(&realm->regions, slice->country) : &realm->whole;
        if (region && fits(realm->channel, slice->channel.key) && fits(realm->line, line))
            gather(&gathering, region);
    }
    pthread_mutex_unlock(&census->lock);

    table_free(&gathering.places);
    memory_sort(gathering.population.species.items, gathering.population.species.count,
                sizeof(struct species_total), largest_first);
    return gathering.population;
}

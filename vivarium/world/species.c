#include "vivarium/world/species.h"

#include <stdlib.h>

struct species *species_find(const struct world *world, const char *name)
{
    struct arena arena = {0};
    struct name wanted;
    struct species *found = NULL;
    if (!name_parse(&arena, span_of(name), &wanted))
        EACH_SPECIES (species, world)
            if (species->listing != LISTING_TRIAL &&
                strcmp(species->definition.name.key, wanted.key) == 0)
                found = species;
    arena_free(&arena);
    return found;
}

struct species *species_find_trial(const struct world *world)
{
    EACH_SPECIES (species, world)
        if (species->listing == LISTING_TRIAL)
            return species;
    return NULL;
}

struct species *species_find_serial(const struct world *world, uint32_t serial)
{
    EACH_SPECIES (species, world)
        if (species->serial == serial)
            return species;
    return NULL;
}

bool species_is_barred_code(const struct world *world, const char *hash)
{
    for (size_t i = 0; i < MIN(world->barred_count, MAX_BARRED); i++)
        if (strcmp(world->barred[i], hash) == 0)
            return true;
    return false;
}

static bool is_present(const struct species *species)
{
    return species->population || species->founders_at || species->travellers;
}

bool species_has_room(const struct world *world)
{
    size_t living = 0;
    EACH_SPECIES (species, world)
        living += is_present(species);
    return living < MAX_LIVING_SPECIES;
}

/* A species whose last events are in no report yet goes last. */
static uint64_t worth_of(const struct species *species)
{
    const bool is_unreported =
        memcmp(species->counters, species->reported, sizeof species->counters) != 0;
    return (uint64_t)is_unreported << 32 | species->serial;
}

static uint8_t take_number(struct world *world)
{
    size_t oldest = 0;
    for (size_t number = 0; number < MAX_SPECIES; number++) {
        const struct species *species = world->species[number];
        if (!species)
            return (uint8_t)number;
        if (!is_present(species) && (is_present(world->species[oldest]) ||
                                     worth_of(species) < worth_of(world->species[oldest])))
            oldest = number;
    }
    species_remove(world, world->species[oldest]);
    return (uint8_t)oldest;
}

struct problem species_add(struct world *world, struct definition *definition,
                           struct species **added)
{
    if (!species_has_room(world)) {
        arena_free(&definition->arena);
        return problem_of(PROBLEM_RULE_FAILED, "a world has room for %d living species",
                          MAX_LIVING_SPECIES);
    }
    const uint8_t number = take_number(world);
    struct species *species = *added = world->species[number] = memory_alloc(1, sizeof *species);
    species->number = number;
    species->serial = ++world->species_serial;
    species->definition = *definition;
    species->listing = LISTING_UNCHECKED;
    species->abilities = abilities_of(definition->kind, definition->traits);
    species->is_barred = species_is_barred_code(world, definition->hash);
    *definition = (struct definition){0};
    return NO_PROBLEM;
}

void species_release_founders(struct world *world, struct species *species)
{
    static const int founders[KINDS] = {
        [KIND_PLANT] = 40, [KIND_HERBIVORE] = 20, [KIND_CARNIVORE] = 4};
    struct random random = {(uint64_t)world->seed << 32 ^ (uint64_t)world->tick};
    for (const char *letter = species->definition.name.key; *letter; letter++)
        random.state = random_mix(random.state + (uint8_t)*letter);
    const struct abilities *abilities = &species->abilities;
    species->founders_at = 0;
    const int count = founders[species->definition.kind];
    for (int i = 0; i < count; i++) {
        const struct body body = {.energy = abilities->max_energy * 3 / 4,
                                  .health = abilities->max_health,
                                  .growth = GROWN,
                                  .age = GROWN,
                                  .rest = abilities->birth_gap * i / count,
                                  .heading = i % HEADINGS,
                                  .seed = (uint32_t)random_next(&random)};
        /* Each starts in its own part of the map, so that none is crowded. */
        int x = (2 * (i / 2) + 1) * WORLD_COLUMNS * CELL / count;
        int y = (2 * (i % 2) + 1) * WORLD_ROWS * CELL / 4;
        if (world_find_place(world, species->definition.kind, BLOCK, &random, &x, &y) ||
            world_find_place(world, species->definition.kind, 4 * BLOCK, &random, &x, &y))
            world_add(world, species, x, y, &body);
    }
}

void species_stop_worker(struct species *species)
{
    sandbox_stop(species->worker.sandbox);
    species->worker.sandbox = NULL;
    buffer_free(&species->worker.gone);
}

void species_bar(struct world *world, struct species *species, enum counter cause)
{
    species_stop_worker(species);
    species->is_barred = true;
    memcpy(world->barred[world->barred_count++ % MAX_BARRED], species->definition.hash,
           MUSTER_HASH_SIZE);
    EACH_CREATURE (creature, world)
        if (creature->species == species && creature_is_alive(creature))
            world_end_life(creature, cause, false);
    world_notice(world, species, "%s keeps failing, and is barred from this world",
                 species->definition.name.shown);
}

void species_remove(struct world *world, struct species *species)
{
    EACH_CREATURE (creature, world)
        creature->is_gone |= creature->species == species;
    world_sweep(world);
    world_count_neighbours(world);
    species_stop_worker(species);
    world->species[species->number] = NULL;
    arena_free(&species->definition.arena);
    free(species);
}

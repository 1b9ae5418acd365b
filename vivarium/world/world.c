#include "vivarium/world/species.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    PLACE_TRIES = 40,
};

const char *const counter_names[COUNTERS] = {
    "births",        "starved",       "killed",   "sick",
    "old_age",       "errors",        "timeouts", "security_violations",
    "teleported_in", "teleported_out"};
const char *const listing_names[LISTINGS] = {"trial", "unchecked", "absent", "listed"};

struct world *world_new(const struct world_host *host, uint32_t seed)
{
    struct world *world = memory_alloc(1, sizeof *world);
    world->host = *host;
    world->seed = seed;
    terrain_generate(world);
    teleporters_place(world);
    return world;
}

void world_free(struct world *world)
{
    if (!world)
        return;
    for (size_t i = 0; i < MAX_SPECIES; i++)
        if (world->species[i])
            species_remove(world, world->species[i]);
    free(world);
}

static void record_history(struct world *world)
{
    EACH_SPECIES (species, world) {
        memmove(species->history, species->history + 1,
                sizeof species->history - sizeof *species->history);
        species->history[HISTORY_POINTS - 1] = (uint16_t)species->population;
    }
}

void world_tick(struct world *world)
{
    world->tick++;
    turns_take(world);
    actions_carry_out(world);
    life_tick(world);
    world_sweep(world);
    if (world->tick % HISTORY_INTERVAL == 0)
        record_history(world);
}

void world_notice(const struct world *world, const struct species *species, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    sandbox_clean_text(text, strlen(text));
    world->host.notice(world->host.context, species, text);
}

struct species *world_next_species(const struct world *world, size_t number)
{
    while (number < MAX_SPECIES && !world->species[number])
        number++;
    return number < MAX_SPECIES ? world->species[number] : NULL;
}

static int compare_id(const void *id, const void *creature)
{
    return ORDER(*(const uint32_t *)id, ((const struct creature *)creature)->id);
}

struct creature *world_find(struct world *world, uint32_t id)
{
    struct creature *found =
        bsearch(&id, world->creatures, world->count, sizeof *found, compare_id);
    return found && !found->is_gone ? found : NULL;
}

static void count_one(struct world *world, const struct creature *creature)
{
    const int block = block_of(creature->x, creature->y);
    world->neighbours[creature->species->number][block]++;
    world->of_kind[creature_kind(creature)][block]++;
    if (creature_kind(creature) == KIND_PLANT)
        world->has_plant[creature->y / CELL][creature->x / CELL] = true;
}

void world_count_neighbours(struct world *world)
{
    memset(world->neighbours, 0, sizeof world->neighbours);
    memset(world->of_kind, 0, sizeof world->of_kind);
    memset(world->has_plant, 0, sizeof world->has_plant);
    EACH_CREATURE (creature, world)
        if (creature_is_alive(creature))
            count_one(world, creature);
}

struct creature *world_add(struct world *world, struct species *species, int x, int y,
                           const struct body *body)
{
    if (world->count == MAX_CREATURES || species->population == MAX_POPULATION ||
        world->last_id == UINT32_MAX)
        return NULL;
    struct creature *creature = &world->creatures[world->count++];
    *creature = (struct creature){++world->last_id, species, x, y, *body};
    species->population++;
    count_one(world, creature);
    return creature;
}

void world_end_life(struct creature *creature, enum counter cause, bool leaves_carcass)
{
    struct species *species = creature->species;
    species->population--;
    if (cause < COUNTERS)
        species->counters[cause]++;
    if (species->worker.sandbox)
        buffer_add(&species->worker.gone, &creature->id, sizeof creature->id);
    creature->wish = (struct wish){0};
    creature->done = ACTION_NONE;
    creature->is_gone = !leaves_carcass || species->definition.kind == KIND_PLANT;
    creature->is_carcass = true;
    struct body *body = &creature->body;
    body->energy =
        (species->abilities.meat * (GROWN + 3 * body->growth) / (4 * GROWN)) + body->energy / 4;
    body->age = body->health = 0;
}

void world_sweep(struct world *world)
{
    size_t kept = 0;
    EACH_CREATURE (creature, world) {
        if (creature->is_gone) {
            buffer_free(&creature->memory);
            buffer_free(&creature->young_memory);
            free(creature->log);
        } else if (creature != &world->creatures[kept++]) {
            world->creatures[kept - 1] = *creature;
        }
    }
    world->count = kept;
}

bool world_find_place(const struct world *world, enum kind kind, int radius, struct random *random,
                      int *x, int *y)
{
    for (int tries = 0; tries < PLACE_TRIES; tries++) {
        const int new_x = *x - radius + (int)random_below(random, 2 * (uint64_t)radius + 1);
        const int new_y = *y - radius + (int)random_below(random, 2 * (uint64_t)radius + 1);
        if (new_x < 0 || new_y < 0 || new_x >= WORLD_COLUMNS * CELL || new_y >= WORLD_ROWS * CELL ||
            world_terrain(world, new_x, new_y) == TERRAIN_WATER ||
            (kind == KIND_PLANT && world->has_plant[new_y / CELL][new_x / CELL]))
            continue;
        *x = kind == KIND_PLANT ? new_x / CELL * CELL + CELL / 2 : new_x;
        *y = kind == KIND_PLANT ? new_y / CELL * CELL + CELL / 2 : new_y;
        return true;
    }
    return false;
}

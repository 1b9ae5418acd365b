/* What happens to a creature whatever it asks: light, upkeep, growth, healing, sickness and age. */
#include "vivarium/world/world.h"

enum {
    ROOTS = 400, /* the energy of a plant that cannot be eaten */
    GROWTH_COST = 4,
    GROWTH_RESERVE = 600,
    HEALING_INTERVAL = 4,
    CARCASS_TICKS = 400,
    OLD_AGE_ODDS = 300,
    PLANTS_IN_BLOCK = 6,
    PREY_PER_CARNIVORE = 10,
};

/* A species does not breed where it has this many creatures. With over twice as many and two more,
 * they fall sick. */
static const int room[KINDS] = {[KIND_PLANT] = 4, [KIND_HERBIVORE] = 8, [KIND_CARNIVORE] = 2};

/* A plant's neighbourhood is its block, and an animal's includes the eight around it. */
static int count_near(const uint16_t counts[static BLOCKS], enum kind kind, int x, int y)
{
    const int reach = kind != KIND_PLANT;
    int count = 0;
    for (int row = MAX(y / BLOCK - reach, 0); row <= MIN(y / BLOCK + reach, BLOCK_ROWS - 1); row++)
        for (int column = MAX(x / BLOCK - reach, 0);
             column <= MIN(x / BLOCK + reach, BLOCK_COLUMNS - 1); column++)
            count += counts[row * BLOCK_COLUMNS + column];
    return count;
}

static int count_kin(const struct world *world, const struct species *species, int x, int y)
{
    return count_near(world->neighbours[species->number], species->definition.kind, x, y);
}

/* Carnivores breed only where prey is plentiful, or they would eat the last of it. */
bool life_is_crowded(const struct world *world, const struct species *species, int x, int y)
{
    const enum kind kind = species->definition.kind;
    if (count_kin(world, species, x, y) >= room[kind])
        return true;
    if (kind == KIND_CARNIVORE)
        return PREY_PER_CARNIVORE * count_near(world->of_kind[kind], kind, x, y) >
               count_near(world->of_kind[KIND_HERBIVORE], kind, x, y);
    return kind == KIND_PLANT && count_near(world->of_kind[kind], kind, x, y) >= PLANTS_IN_BLOCK;
}

bool life_can_reproduce(const struct world *world, const struct creature *creature)
{
    const struct body *body = &creature->body;
    return body->growth == GROWN && !body->rest &&
           body->energy >= creature->species->abilities.birth_energy * 5 / 2 &&
           !creature->is_sick &&
           (creature_kind(creature) == KIND_PLANT ||
            !life_is_crowded(world, creature->species, creature->x, creature->y));
}

int life_food(const struct creature *creature)
{
    if (creature->is_carcass)
        return creature->body.energy;
    return creature_kind(creature) == KIND_PLANT ? MAX(creature->body.energy - ROOTS, 0) : 0;
}

int life_visibility(const struct world *world, const struct creature *creature)
{
    const int own = creature->is_carcass ? 100 : creature->species->abilities.visibility;
    return world_terrain(world, creature->x, creature->y) == TERRAIN_FOREST ? own * 2 / 3 : own;
}

static void use_energy(const struct world *world, struct creature *creature)
{
    static const int light[TERRAINS] = {
        [TERRAIN_MEADOW] = 9, [TERRAIN_FOREST] = 7, [TERRAIN_SAND] = 5};
    const struct abilities *abilities = &creature->species->abilities;
    struct body *body = &creature->body;
    if (creature_kind(creature) == KIND_PLANT)
        body->energy +=
            light[world_terrain(world, creature->x, creature->y)] * abilities->leaves / 100;
    body->energy = MIN(body->energy - abilities->upkeep, abilities->max_energy);
    if (body->growth < GROWN && body->energy > GROWTH_RESERVE) {
        body->growth++;
        body->energy -= GROWTH_COST * abilities->weight / 100;
    }
}

static void live(const struct world *world, struct creature *creature)
{
    const struct species *species = creature->species;
    struct body *body = &creature->body;
    use_energy(world, creature);
    body->rest -= body->rest > 0;
    if (body->age % HEALING_INTERVAL == 0) {
        creature->is_sick = count_kin(world, species, creature->x, creature->y) >
                            2 * room[species->definition.kind] + 2;
        body->health =
            MIN(body->health + (creature->is_sick ? -2 : 1), species->abilities.max_health);
    }
    const int overdue = body->age - species->abilities.lifespan;
    const enum counter cause =
        body->energy <= 0   ? COUNTER_STARVED
        : body->health <= 0 ? COUNTER_SICK
        : overdue >= OLDEST || (overdue > 0 && !random_below(&creature->random, OLD_AGE_ODDS))
            ? COUNTER_OLD_AGE
            : COUNTERS;
    if (cause < COUNTERS)
        world_end_life(creature, cause, true);
}

void life_tick(struct world *world)
{
    EACH_CREATURE (creature, world) {
        creature->body.age++;
        if (creature->is_carcass)
            creature->is_gone |= creature->body.age > CARCASS_TICKS;
        else
            live(world, creature);
    }
}

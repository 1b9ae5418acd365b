/* Tests each wish against the rules, and carries it out. Creatures act where they stood when they
 * looked, the oldest first, and then all move. */
#include "vivarium/world/world.h"

#include <math.h>

enum {
    ATTACK_COST = 10,
    DEFENCE_COST = 2,
    /* The part of a bite that becomes energy, in percent. */
    PLANT_YIELD = 70,
    MEAT_YIELD = 90,
    ROOT_DAMAGE = 4,
};

static bool is_in_reach(const struct creature *creature, const struct creature *target)
{
    const int x = target->x - creature->x;
    const int y = target->y - creature->y;
    return x * x + y * y <= REACH * REACH;
}

static void wound(struct creature *target, int damage)
{
    target->body.health -= damage;
    if (target->body.health <= 0)
        world_end_life(target, COUNTER_KILLED, true);
}

static enum wish_refusal eat(struct creature *creature, struct creature *food)
{
    const struct abilities *abilities = &creature->species->abilities;
    const bool is_plant = creature_kind(food) == KIND_PLANT;
    if (creature_kind(food) !=
        (creature_kind(creature) == KIND_HERBIVORE ? KIND_PLANT : KIND_CARCASS))
        return REFUSED_NOT_FOOD;
    const int bite =
        is_plant ? abilities->bite * food->species->abilities.exposure / 100 : abilities->bite;
    const int taken = MIN(bite, life_food(food));
    const int room = abilities->max_energy - creature->body.energy;
    if (room < abilities->bite / 2)
        return REFUSED_FULL;
    creature->body.energy += MIN(taken * (is_plant ? PLANT_YIELD : MEAT_YIELD) / 100, room);
    food->body.energy -= taken;
    if (is_plant && taken < bite)
        wound(food, ROOT_DAMAGE);
    else if (!is_plant)
        food->is_gone = !food->body.energy;
    return REFUSED_NOTHING;
}

static enum wish_refusal attack(struct creature *creature, struct creature *target)
{
    if (target->is_carcass || creature_kind(target) == KIND_PLANT)
        return REFUSED_CANNOT;
    const struct abilities *theirs = &target->species->abilities;
    const bool defends = target->wish.action == ACTION_DEFEND;
    const int strength =
        creature->species->abilities.damage * (GROWN + creature->body.growth) / (2 * GROWN);
    creature->body.energy -= ATTACK_COST;
    target->attacker = creature->id;
    wound(target, MAX(strength * theirs->exposure / (defends ? 200 : 100), 1));
    if (defends)
        wound(creature, theirs->thorns);
    return REFUSED_NOTHING;
}

/* A seed that finds no place costs no energy, but a fifth of the usual rest. */
static enum wish_refusal reproduce(struct world *world, struct creature *parent)
{
    struct species *species = parent->species;
    const enum kind kind = creature_kind(parent);
    if (!life_can_reproduce(world, parent))
        return kind != KIND_PLANT && life_is_crowded(world, species, parent->x, parent->y)
                   ? REFUSED_CROWDED
                   : REFUSED_NOT_READY;
    const struct body body = {.energy = species->abilities.birth_energy,
                              .health = species->abilities.max_health,
                              .generation = MIN(parent->body.generation, INT32_MAX - 1) + 1,
                              .heading = (int)random_below(&parent->random, HEADINGS),
                              .seed = (uint32_t)random_next(&parent->random)};
    int x = parent->x;
    int y = parent->y;
    const bool has_place = world_find_place(
        world, kind, kind == KIND_PLANT ? species->abilities.speed : CELL, &parent->random, &x, &y);
    struct creature *young =
        kind != KIND_PLANT || (has_place && !life_is_crowded(world, species, x, y))
            ? world_add(world, species, x, y, &body)
            : NULL;
    parent->body.rest = young ? species->abilities.birth_gap : species->abilities.birth_gap / 5;
    if (!young)
        return REFUSED_CROWDED;
    parent->body.energy -= body.energy * 3 / 2;
    buffer_add(&young->memory, parent->young_memory.data, parent->young_memory.length);
    species->counters[COUNTER_BIRTHS]++;
    return REFUSED_NOTHING;
}

static enum wish_refusal act(struct world *world, struct creature *creature,
                             enum wish_action action)
{
    if (action == ACTION_REPRODUCE)
        return reproduce(world, creature);
    if (creature_kind(creature) == KIND_PLANT || action >= ACTIONS)
        return REFUSED_CANNOT;
    if (action == ACTION_DEFEND) {
        creature->body.energy -= DEFENCE_COST;
        return REFUSED_NOTHING;
    }
    struct creature *target = world_find(world, creature->wish.target);
    if (!target || target == creature)
        return target ? REFUSED_CANNOT : REFUSED_GONE;
    if (!is_in_reach(creature, target))
        return REFUSED_TOO_FAR;
    return action == ACTION_EAT ? eat(creature, target) : attack(creature, target);
}

struct offset {
    int x;
    int y;
};

/* It turns now and then, and always at water and at the edge. */
static struct offset wander(const struct world *world, struct creature *creature)
{
    static const int sines[HEADINGS] = {0, 38,  71,  92,  100,  92,  71,  38,
                                        0, -38, -71, -92, -100, -92, -71, -38};
    int *heading = &creature->body.heading;
    const int roll = (int)random_below(&creature->random, 12);
    *heading = (*heading + (roll == 0 ? 1 : roll == 1 ? HEADINGS - 1 : 0)) % HEADINGS;
    const struct offset step = {sines[(*heading + HEADINGS / 4) % HEADINGS], sines[*heading]};
    const int x = creature->x + step.x;
    const int y = creature->y + step.y;
    if (x < 0 || y < 0 || x >= WORLD_COLUMNS * CELL || y >= WORLD_ROWS * CELL ||
        (world_terrain(world, x, y) == TERRAIN_WATER &&
         world_terrain(world, creature->x, creature->y) != TERRAIN_WATER)) {
        *heading = (*heading + 3) % HEADINGS;
        return (struct offset){0};
    }
    return step;
}

static void move(const struct world *world, struct creature *creature)
{
    const struct wish *wish = &creature->wish;
    const struct abilities *abilities = &creature->species->abilities;
    struct offset way = {wish->x - creature->x, wish->y - creature->y};
    if (wish->move == MOVE_AWAY)
        way = (struct offset){-way.x, -way.y};
    if (wish->move == MOVE_WANDER || (wish->move == MOVE_AWAY && !way.x && !way.y))
        way = wander(world, creature);
    /* A square root is exact on every machine. */
    const int length = (int)ceil(sqrt((double)way.x * way.x + (double)way.y * way.y));
    int step = abilities->speed * MIN(wish->pace, 100) / 100;
    if (wish->move == MOVE_TOWARD)
        step = MIN(step, length);
    if (!length)
        return;
    /* Twice the pace costs four times the energy. The remainder is paid by chance. */
    creature->body.energy -=
        (step * step * abilities->weight + (int)random_below(&creature->random, 20000)) / 20000;
    if (world_terrain(world, creature->x, creature->y) == TERRAIN_WATER)
        step = (step + 1) / 2;
    creature->x = MIN(MAX(creature->x + way.x * step / length, 0), WORLD_COLUMNS * CELL - 1);
    creature->y = MIN(MAX(creature->y + way.y * step / length, 0), WORLD_ROWS * CELL - 1);
}

void actions_carry_out(struct world *world)
{
    EACH_CREATURE (creature, world)
        creature->attacker = 0;
    EACH_CREATURE (creature, world) {
        const enum wish_action action = creature->wish.action;
        creature->refusal = action ? act(world, creature, action) : REFUSED_NOTHING;
        creature->done = creature->refusal || creature->is_carcass ? ACTION_NONE : action;
    }
    EACH_CREATURE (creature, world)
        if (creature->wish.move && creature->wish.move <= MOVE_WANDER &&
            creature_kind(creature) != KIND_PLANT)
            move(world, creature);
    world_count_neighbours(world);
}

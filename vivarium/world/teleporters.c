/* A teleporter rolls towards a creature of a random species, so that a rare species travels as
 * often as a common one, and a new one first. It takes whatever it touches on its way. */
#include "vivarium/world/world.h"

#include <math.h>

enum {
    SPEED = 80,
    REST_TICKS = 25,
    LEAST_TO_TRAVEL = 4, /* so that no species leaves a world wholly */
};

void teleporters_place(struct world *world)
{
    for (int i = 0; i < TELEPORTERS; i++)
        world->teleporters[i] =
            (struct teleporter){(i + 1) * WORLD_COLUMNS * CELL / (TELEPORTERS + 1),
                                WORLD_ROWS * CELL / 2, .used_at = -REST_TICKS};
}

static bool may_leave(const struct species *species)
{
    return species->listing == LISTING_LISTED &&
           species->population - species->travellers >= LEAST_TO_TRAVEL;
}

static bool may_travel(const struct world *world, const struct creature *creature)
{
    return creature_is_alive(creature) && !creature->is_offered &&
           world->tick >= creature->stays_until && may_leave(creature->species);
}

static struct creature *choose_target(struct world *world, struct random *random)
{
    const struct species *chosen = NULL;
    uint64_t weights = 0;
    EACH_SPECIES (species, world) {
        const uint64_t weight = species->has_travelled ? 1 : 20;
        if (may_leave(species) && random_below(random, weights += weight) < weight)
            chosen = species;
    }
    if (!chosen)
        return NULL;
    struct creature *target = NULL;
    uint64_t count = 0;
    EACH_CREATURE (creature, world)
        if (creature->species == chosen && may_travel(world, creature) &&
            !random_below(random, ++count))
            target = creature;
    return target;
}

static int distance(const struct teleporter *teleporter, const struct creature *creature)
{
    return (int)hypot(creature->x - teleporter->x, creature->y - teleporter->y);
}

static void roll(struct world *world, struct teleporter *teleporter, struct random *random)
{
    struct creature *target = world_find(world, teleporter->target);
    if (!target || !may_travel(world, target))
        target = choose_target(world, random);
    teleporter->target = target ? target->id : 0;
    const int length = target ? distance(teleporter, target) : 0;
    if (!length)
        return;
    teleporter->x += (target->x - teleporter->x) * MIN(SPEED, length) / length;
    teleporter->y += (target->y - teleporter->y) * MIN(SPEED, length) / length;
}

void teleporters_roll(struct world *world, bool (*touch)(void *context, struct creature *creature),
                      void *context)
{
    struct random random = {(uint64_t)world->seed << 32 ^ (uint64_t)world->tick};
    for (struct teleporter *each = world->teleporters; each < world->teleporters + TELEPORTERS;
         each++) {
        roll(world, each, &random);
        if (each->rest && --each->rest)
            continue;
        EACH_CREATURE (creature, world)
            if (!each->rest && distance(each, creature) <= REACH / 2 &&
                may_travel(world, creature) && touch(context, creature)) {
                each->rest = REST_TICKS;
                each->used_at = world->tick;
            }
    }
}

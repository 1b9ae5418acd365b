#include "vivarium/world/traits.h"

const char *const trait_names[TRAITS] = {"speed",  "eyesight", "energy",       "camouflage",
                                         "attack", "defence",  "eating_speed", "size"};

struct abilities abilities_of(enum kind kind, const int traits[static TRAITS])
{
    static const struct abilities bases[KINDS] = {
        [KIND_PLANT] = {4000, .speed = 4 * CELL, .upkeep = 1, .lifespan = 3000, .birth_energy = 300,
                        .birth_gap = 150},
        [KIND_HERBIVORE] = {4000, .speed = 20, .damage = 4, .upkeep = 3, .lifespan = 2500,
                            .birth_energy = 1000, .birth_gap = 200},
        [KIND_CARNIVORE] = {6000, .speed = 22, .damage = 12, .upkeep = 2, .lifespan = 4000,
                            .birth_energy = 1400, .birth_gap = 700},
    };
    const struct abilities *base = &bases[kind];
    const int size = traits[TRAIT_SIZE];
    const int speed = traits[TRAIT_SPEED];
    return (struct abilities){
        .max_energy = base->max_energy + 60 * traits[TRAIT_ENERGY] + 20 * size,
        .max_health = 100 + 3 * size,
        .speed = base->speed + (kind == KIND_PLANT ? 15 * speed : speed / 2),
        .sight = 5 * CELL + 10 * traits[TRAIT_EYESIGHT],
        .visibility = 100 * 60 / (60 + traits[TRAIT_CAMOUFLAGE]),
        .exposure = 100 * 40 / (40 + traits[TRAIT_DEFENCE]),
        .weight = 100 + size,
        .leaves = 100 + traits[TRAIT_EATING_SPEED] + size / 2,
        .damage = base->damage + traits[TRAIT_ATTACK] / 2 + size / 10,
        .thorns = traits[TRAIT_DEFENCE] / 10,
        .bite = 40 + 3 * traits[TRAIT_EATING_SPEED],
        .upkeep = base->upkeep + size / 40,
        .meat = 2500 + 20 * size,
        .lifespan = base->lifespan + 10 * size,
        .birth_energy = base->birth_energy,
        .birth_gap = base->birth_gap,
    };
}

/* What a species' traits give it. docs/creatures.md has the same numbers for writers. */
#pragma once

#include "vivarium/world/measures.h"

enum trait {
    TRAIT_SPEED,
    TRAIT_EYESIGHT,
    TRAIT_ENERGY,
    TRAIT_CAMOUFLAGE,
    TRAIT_ATTACK,
    TRAIT_DEFENCE,
    TRAIT_EATING_SPEED,
    TRAIT_SIZE,
    TRAITS,
};

extern const char *const trait_names[TRAITS];

enum {
    TRAIT_POINTS = 100,
    GROWN = 250,   /* growth rises by at most one in a tick */
    OLDEST = 1000, /* ticks beyond its lifespan */
};

struct abilities {
    int max_energy;
    int max_health;
    int speed; /* in a tick. For a plant, how far its seeds fly */
    int sight;
    int visibility; /* in percent, as the next three are */
    int exposure;   /* the part of a wound or a bite that it takes */
    int weight;     /* what moving and growing cost */
    int leaves;     /* what a plant makes of the light */
    int damage;
    int thorns; /* what an attacker takes while it defends */
    int bite;
    int upkeep; /* energy in a tick */
    int meat;   /* in its carcass */
    int lifespan;
    int birth_energy; /* of a young, which costs its parent half as much again */
    int birth_gap;    /* ticks between two young */
};

struct abilities abilities_of(enum kind kind, const int traits[static TRAITS]);

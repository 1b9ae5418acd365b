/* Simulated characters, with the households, items, creatures and places of their world. */
#pragma once

#include "server/armorial/armorial.h"

enum {
    DEMO_CHARACTERS = 360,
};

/* Adds `count` characters and the other objects, and waits until they are stored. The same seed
 * gives the same objects. */
struct problem demo_characters_add(struct armorial *armorial, uint64_t seed, size_t count);

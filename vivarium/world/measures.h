/* The world's size, and the kinds of things in it. Distances are whole hundredths of a cell, so
 * that every machine computes the same world. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    CELL = 100,
    WORLD_COLUMNS = 80,
    WORLD_ROWS = 48,
    /* The world is divided into square blocks, in which neighbours are found and counted. */
    BLOCK = 8 * CELL,
    BLOCK_COLUMNS = WORLD_COLUMNS * CELL / BLOCK,
    BLOCK_ROWS = WORLD_ROWS * CELL / BLOCK,
    BLOCKS = BLOCK_COLUMNS * BLOCK_ROWS,
    REACH = CELL, /* for eating and attacking */

    MAX_SPECIES = 64, /* with the extinct ones that are remembered */
    MAX_CREATURES = 1500,
};

enum kind {
    KIND_PLANT,
    KIND_HERBIVORE,
    KIND_CARNIVORE,
    KINDS,
    KIND_CARCASS = KINDS, /* as it is seen */
    SEEN_KINDS,
};

#define KIND_NAMES "plant", "herbivore", "carnivore", "carcass"

enum terrain {
    TERRAIN_MEADOW,
    TERRAIN_FOREST,
    TERRAIN_SAND,
    TERRAIN_WATER,
    TERRAINS,
};

#define TERRAIN_NAMES "meadow", "forest", "sand", "water"

static inline int block_of(int x, int y)
{
    return y / BLOCK * BLOCK_COLUMNS + x / BLOCK;
}

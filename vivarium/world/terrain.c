/* Makes the map from the seed. Every map has the same amount of each terrain. */
#include "vivarium/world/world.h"

enum {
    CELLS = WORLD_COLUMNS * WORLD_ROWS,
    /* In percent of the cells. */
    WATER = 9,
    SAND = 6,
    FOREST = 27,
};

static int value_at(uint64_t seed, int column, int row)
{
    return (int)(random_mix(seed ^ random_mix((uint64_t)column << 16 | (uint64_t)row)) % 1024);
}

/* Random values at every `step` cells, with a slope between them. */
static int noise(uint64_t seed, int step, int column, int row)
{
    const int x = column % step;
    const int y = row % step;
    int sum = 0;
    for (int right = 0; right < 2; right++)
        for (int down = 0; down < 2; down++)
            sum += value_at(seed + (uint64_t)step, column / step + right, row / step + down) *
                   (right ? x : step - x) * (down ? y : step - y);
    return sum / (step * step);
}

static int compare_integers(const void *a, const void *b)
{
    return ORDER(*(const int *)a, *(const int *)b);
}

/* Gives the cells in the order of a rolling landscape, the lowest first. */
static void order_cells(uint64_t seed, int cells[static CELLS])
{
    for (int cell = 0; cell < CELLS; cell++) {
        const int column = cell % WORLD_COLUMNS;
        const int row = cell / WORLD_COLUMNS;
        const int height = 6 * noise(seed, 13, column, row) + 3 * noise(seed, 6, column, row) +
                           noise(seed, 3, column, row);
        cells[cell] = height * CELLS + cell;
    }
    memory_sort(cells, CELLS, sizeof *cells, compare_integers);
    for (int i = 0; i < CELLS; i++)
        cells[i] %= CELLS;
}

static void cover(struct world *world, const int *cells, int percent, enum terrain terrain)
{
    for (int i = 0; i < CELLS * percent / 100; i++)
        world->terrain[cells[i] / WORLD_COLUMNS][cells[i] % WORLD_COLUMNS] = terrain;
}

void terrain_generate(struct world *world)
{
    int cells[CELLS];
    order_cells(random_mix(world->seed), cells);
    cover(world, cells, FOREST, TERRAIN_FOREST);
    order_cells(random_mix(~(uint64_t)world->seed), cells);
    cover(world, cells, WATER + SAND, TERRAIN_SAND);
    cover(world, cells, WATER, TERRAIN_WATER);
}

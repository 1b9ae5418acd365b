/* Which area server decides the commands on which cells. */
#pragma once

#include "server/world/world.h"

enum {
    MAX_AREAS = 256,
};

/* Sets the area's epoch, which is higher than that of any other. */
struct problem areas_put(struct world *world, struct arena *arena, struct area *area);
struct problem areas_delete(struct world *world, const char *name);
struct areas areas_list(struct db *reader, struct arena *arena);

/* Returns the area that has the cell, or NULL. Of two that overlap, it is the one that was set
 * last. */
const struct area *areas_at(const struct world_setup *setup, struct cell cell);

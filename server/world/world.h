/* The world: what is stored for the map and the live world, beside the Armorial's objects.
 *
 *     backgrounds.h   pictures under the map
 *     behaviours.h    Lua modules, which this server stores and never runs
 *     areas.h         the rectangles of area servers
 *     tickets.h       tickets, and the characters of guests
 *     players.h       logging in and out
 *
 * All of it is in the database, so every server of a cluster has the same. Only with world.live is
 * anything kept in memory: a snapshot of the behaviours and the areas, for server/live/. Functions
 * that write wait for the disk, so they are for a worker. */
#pragma once

#include "db/world.h"
#include "server/armorial/edit.h"

struct world;

struct world_setup {
    struct snapshot snapshot;
    struct arena arena;
    struct behaviours behaviours; /* with their sources */
    struct areas areas;
};

/* Sets `world` even after a problem. Call it before the store starts. */
struct problem world_open(const struct services *services, struct armorial *armorial,
                          struct world **world);
void world_close(struct world *world);

/* Only with world.live. Marks the players of a server that has crashed as offline, and deletes old
 * guests. */
periodic_task world_tick;

/* Only with world.live. The caller ends its hold with snapshot_release(). Any thread. */
const struct world_setup *world_hold_setup(struct world *world);

/* The names of backgrounds, behaviours and areas are 1 to 64 of a-z, 0-9, _ and -. Capitals are
 * read as small letters. Returns NULL, or an error as name_parse() does. */
const char *world_parse_name(struct arena *arena, struct span text, const char **name);

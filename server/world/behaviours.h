/* Behaviours: Lua modules by name. Only area servers run them. */
#pragma once

#include "server/world/world.h"

enum {
    MAX_BEHAVIOUR_BYTES = 64 * 1024,
    MAX_BEHAVIOURS = 500,
};

/* Stores the source, or deletes the behaviour if that is NULL, and sets the new revision. Unless
 * `expected` is NULL, it is the revision that the behaviour must have, or 0 if it must be new. */
struct problem behaviours_edit(struct world *world, struct arena *arena,
                               struct behaviour *behaviour, const int64_t *expected);

/* A job that keeps a behaviour's failure for its designer. `context` is a struct behaviour. */
job_function behaviours_write_failure;

/* The list has no sources. */
struct behaviours behaviours_list(struct db *reader, struct arena *arena);
struct problem behaviours_get(struct db *reader, struct arena *arena, const char *name,
                              struct behaviour *behaviour);

/* Returns the behaviour of that name, or NULL. */
const struct behaviour *behaviours_find(const struct world_setup *setup, const char *name);

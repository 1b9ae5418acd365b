/* The commands that every world has: move, say, take, drop and use. */
#pragma once

#include "area/scene.h"

struct built_in {
    const char *verb;
    /* Returns what the player is told, or NULL if the command may go on. */
    const char *(*test)(struct scene *scene);
    void (*effect)(struct scene *scene); /* or NULL if only behaviours give it one */
};

/* For a verb that is not built in, returns a test that what it names is within reach. */
const struct built_in *built_in_find(const char *verb);

/* Returns the first place on the cell that is not hidden, or NULL. */
struct thing *built_in_place_at(const struct scene *scene, struct cell cell);

/* The `self` that a creature's act function gets. docs/creatures.md is its reference. */
#pragma once

#include "base/buffer.h"
#include "vivarium/worker/protocol.h"

#include <lua.h>

/* What `self` reads and writes during one creature's turn. */
struct turn {
    struct senses senses;
    struct wish wish;
    struct buffer young_memory;

    /* These hold for the whole tick. */
    uint8_t species;
    const char *names[MAX_SPECIES];
    struct sighting_index index;
    struct sighting sightings[MAX_CREATURES];
};

/* Pushes the metatable of every `self`. The turn must outlive it. */
void self_push_metatable(lua_State *lua, struct turn *turn);

/* For the methods, whose first upvalue is the turn. Raises an error if `self` was left out. */
struct turn *self_turn(lua_State *lua);

/* look.c */
int self_look(lua_State *lua);
int self_nearest(lua_State *lua);

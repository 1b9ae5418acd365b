/* What a behaviour sees of the scene: objects, `command` and `world`. docs/behaviours.md is its
 * manual. */
#pragma once

#include "area/scene.h"

#include <lua.h>

/* The functions that Lua calls have no context of their own, and a worker decides one command at a
 * time. */
struct running_behaviour {
    struct scene *scene;
    size_t module; /* its index plus 1 */
    bool may_write;
    size_t messages;
    size_t kept_bytes;
};

extern struct running_behaviour running;

/* Forgets the objects of the previous command. */
void world_api_begin(lua_State *lua, struct scene *scene);

/* Pushes nil for NULL. The same thing is always the same Lua value. */
void world_api_push_thing(lua_State *lua, struct thing *thing);
void world_api_push_command(lua_State *lua);
void world_api_push_world(lua_State *lua);

/* Copies a message for players into the arena. An invalid one stops the behaviour. */
const char *world_api_check_message(lua_State *lua, int index);

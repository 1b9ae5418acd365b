/* What sandboxed code can reach: Lua's basic functions, and string, table, math, utf8 and
 * coroutine. Nothing that it shares can be changed, and nothing shows an address, the time or the
 * collector. */
#pragma once

#include <lua.h>

void library_open(lua_State *lua);

/* Pushes an empty table of globals, behind which the libraries stand. */
void library_push_globals(lua_State *lua);

/* Marks the metatable on top of the stack, so that to ask for it or to replace it is a violation.
 */
void library_protect_metatable(lua_State *lua);

/* ordered.c: `next` and `pairs`, in an order that is the same in every run. */
int library_next(lua_State *lua);
int library_pairs(lua_State *lua);

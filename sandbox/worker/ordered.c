/* Lua's own order of a table's keys follows addresses and a random seed. This one is: numbers,
 * strings and booleans by their values, and then the rest by their age. */
#include "sandbox/worker/library.h"
#include "sandbox/worker/runtime.h"

#include <stdlib.h>

enum {
    VISIT_COST = 4,
    SORT_COST = 30,
};

struct key {
    int rank;
    bool is_integer;
    lua_Integer integer; /* or a boolean, or a serial number */
    double number;
    struct span string;
    lua_Integer position;
};

static struct key key_at(lua_State *lua, int index)
{
    struct key key = {0};
    switch (lua_type(lua, index)) {
    case LUA_TNUMBER:
        key.is_integer = lua_isinteger(lua, index);
        key.integer = lua_tointeger(lua, index);
        key.number = lua_tonumber(lua, index);
        break;
    case LUA_TSTRING:
        key.rank = 1;
        key.string.data = lua_tolstring(lua, index, &key.string.length);
        runtime_charge((int64_t)key.string.length / 64);
        break;
    case LUA_TBOOLEAN:
        key = (struct key){2, .integer = lua_toboolean(lua, index)};
        break;
    default:
        key =
            (struct key){3, .integer = (lua_Integer)runtime_serial(lua, lua_absindex(lua, index))};
    }
    return key;
}

static int compare_keys(const void *first, const void *second)
{
    const struct key *a = first;
    const struct key *b = second;
    if (a->rank != b->rank)
        return ORDER(a->rank, b->rank);
    if (a->string.data && b->string.data) {
        const int order =
            memcmp(a->string.data, b->string.data, MIN(a->string.length, b->string.length));
        return order ? order : ORDER(a->string.length, b->string.length);
    }
    if (a->number != b->number)
        return ORDER(a->number, b->number);
    return a->is_integer != b->is_integer ? ORDER(a->is_integer, b->is_integer)
                                          : ORDER(a->integer, b->integer);
}

int library_next(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 2);
    const struct key after = lua_isnil(lua, 2) ? (struct key){-1} : key_at(lua, 2);
    struct key least = {INT8_MAX};
    lua_settop(lua, 5); /* the least key so far, its value, and the key that is being visited */
    for (; lua_next(lua, 1); lua_pop(lua, 1)) {
        runtime_charge(VISIT_COST);
        const struct key key = key_at(lua, 5);
        if (compare_keys(&key, &after) > 0 && compare_keys(&key, &least) < 0) {
            least = key;
            lua_copy(lua, 5, 3);
            lua_copy(lua, 6, 4);
        }
    }
    return 2;
}

/* Its upvalues are the table, its keys in order, and how many of those it has given. */
static int step(lua_State *lua)
{
    lua_Integer given = lua_tointeger(lua, lua_upvalueindex(3));
    for (; lua_rawgeti(lua, lua_upvalueindex(2), ++given) != LUA_TNIL; lua_pop(lua, 2)) {
        lua_pushvalue(lua, -1);
        if (lua_rawget(lua, lua_upvalueindex(1)) != LUA_TNIL) {
            lua_pushinteger(lua, given);
            lua_replace(lua, lua_upvalueindex(3));
            return 2;
        }
    }
    return 1;
}

int library_pairs(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 1);
    if (luaL_getmetafield(lua, 1, "__pairs") != LUA_TNIL) {
        lua_pushvalue(lua, 1);
        lua_call(lua, 1, 3);
        return 3;
    }
    lua_Integer count = 0;
    lua_newtable(lua);
    for (lua_pushnil(lua); lua_next(lua, 1);) {
        runtime_charge(SORT_COST);
        lua_copy(lua, -2, -1);
        lua_rawseti(lua, 2, ++count);
    }
    struct key *keys = lua_newuserdatauv(lua, (size_t)count * sizeof *keys, 0);
    for (lua_Integer i = 0; i < count; i++) {
        lua_rawgeti(lua, 2, i + 1);
        keys[i] = key_at(lua, -1);
        keys[i].position = i + 1;
        lua_pop(lua, 1);
    }
    memory_sort(keys, (size_t)count, sizeof *keys, compare_keys);
    lua_pushvalue(lua, 1);
    lua_createtable(lua, (int)count, 0);
    for (lua_Integer i = 0; i < count; i++) {
        lua_rawgeti(lua, 2, keys[i].position);
        lua_rawseti(lua, -2, i + 1);
    }
    lua_pushinteger(lua, 0);
    lua_pushcclosure(lua, step, 3);
    lua_pushvalue(lua, 1);
    lua_pushnil(lua);
    return 3;
}

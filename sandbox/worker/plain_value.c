#include "sandbox/worker/plain_value.h"

#include <lauxlib.h>

#define TOO_LARGE "is too large"

static const char *pack_scalar(lua_State *lua, int index, size_t end, struct buffer *out)
{
    struct plain_item item = {0};
    switch (lua_type(lua, index)) {
    case LUA_TBOOLEAN:
        item.tag = lua_toboolean(lua, index) ? PLAIN_TRUE : PLAIN_FALSE;
        break;
    case LUA_TNUMBER:
        item = lua_isinteger(lua, index)
                   ? (struct plain_item){PLAIN_INTEGER, .integer = lua_tointeger(lua, index)}
                   : (struct plain_item){PLAIN_FLOAT, .number = lua_tonumber(lua, index)};
        break;
    case LUA_TSTRING:
        item.tag = PLAIN_STRING;
        item.string.data = lua_tolstring(lua, index, &item.string.length);
        break;
    case LUA_TTABLE:
        return "has a table as a key";
    default:
        return lua_isthread(lua, index) ? "holds a coroutine" : "holds a function";
    }
    if (out->length + item.string.length > end)
        return TOO_LARGE;
    plain_write(out, &item);
    return NULL;
}

/* The table is on top of the stack. `end` is the greatest length that `out` may reach. */
static const char *pack_table(lua_State *lua, int depth, size_t end, struct buffer *out)
{
    if (depth > PLAIN_MAX_DEPTH)
        return "is nested too deeply, or holds itself";
    if (lua_getmetatable(lua, -1))
        return "holds a table with a metatable";
    buffer_add_char(out, PLAIN_TABLE);
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        const char *error = pack_scalar(lua, -2, end, out);
        if (!error)
            error = lua_istable(lua, -1) ? pack_table(lua, depth + 1, end, out)
                                         : pack_scalar(lua, -1, end, out);
        if (error)
            return error;
    }
    buffer_add_char(out, PLAIN_END);
    return out->length > end ? TOO_LARGE : NULL;
}

const char *plain_value_pack(lua_State *lua, int index, size_t max_bytes, struct buffer *out)
{
    if (!lua_istable(lua, index))
        return "must be a table";
    const int top = lua_gettop(lua);
    luaL_checkstack(lua, 3 * PLAIN_MAX_DEPTH, NULL);
    lua_pushvalue(lua, index);
    const char *error = pack_table(lua, 1, out->length + max_bytes, out);
    lua_settop(lua, top);
    return error;
}

/* Returns false, and pushes nothing, at the end of a table. */
static bool push_next(lua_State *lua, struct unpacker *from)
{
    const struct plain_item item = plain_read(from);
    if (item.tag == PLAIN_TABLE) {
        lua_newtable(lua);
        while (push_next(lua, from)) {
            push_next(lua, from); /* in a checked table, each key has a value */
            lua_rawset(lua, -3);
        }
    } else if (item.tag == PLAIN_STRING) {
        lua_pushlstring(lua, item.string.data, item.string.length);
    } else if (item.tag == PLAIN_INTEGER) {
        lua_pushinteger(lua, item.integer);
    } else if (item.tag == PLAIN_FLOAT) {
        lua_pushnumber(lua, item.number);
    } else if (item.tag != PLAIN_END) {
        lua_pushboolean(lua, item.tag == PLAIN_TRUE);
    }
    return item.tag != PLAIN_END;
}

void plain_value_push(lua_State *lua, struct span table)
{
    luaL_checkstack(lua, 3 * PLAIN_MAX_DEPTH, NULL);
    push_next(lua, &(struct unpacker){span_bytes(table), table.length});
}

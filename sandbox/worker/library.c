#include "sandbox/worker/library.h"

#include "sandbox/worker/runtime.h"

#include <lualib.h>

enum {
    PRINT_COST = 100,
};

static const char *const forbidden_globals[] = {
    "os",       "io",     "debug",          "package", "require", "load", "loadstring",
    "loadfile", "dofile", "collectgarbage", "getfenv", "setfenv", "warn", NULL};
static const char *const forbidden_in_libraries[] = {"dump", NULL};

static const char *name_at(lua_State *lua, int index)
{
    return lua_type(lua, index) == LUA_TSTRING ? lua_tostring(lua, index) : "?";
}

static void refuse_names(lua_State *lua, const char *const *names)
{
    for (; *names; names++)
        if (strcmp(name_at(lua, 2), *names) == 0)
            runtime_fail(lua, FAILURE_VIOLATION, "it may not use \"%s\"", *names);
}

static int read_missing_global(lua_State *lua)
{
    refuse_names(lua, forbidden_globals);
    return 0;
}

static int read_missing_function(lua_State *lua)
{
    refuse_names(lua, forbidden_in_libraries);
    return 0;
}

static int refuse_change(lua_State *lua)
{
    lua_pushvalue(lua, 2);
    if (lua_gettable(lua, 1) == LUA_TNIL)
        runtime_fail(lua, FAILURE_VIOLATION,
                     "it may not add \"%.60s\" to a table that is not its own. Make it a local",
                     name_at(lua, 2));
    runtime_fail(lua, FAILURE_VIOLATION, "it may not change \"%.60s\", which is Lua's own",
                 name_at(lua, 2));
}

static int write_global(lua_State *lua)
{
    lua_pushglobaltable(lua);
    lua_pushvalue(lua, 2);
    if (lua_rawget(lua, -2) != LUA_TNIL)
        return refuse_change(lua);
    lua_settop(lua, 3);
    lua_rawset(lua, 1);
    return 0;
}

/* The mark is a value that the code cannot make. */
void library_protect_metatable(lua_State *lua)
{
    lua_pushlightuserdata(lua, NULL);
    lua_setfield(lua, -2, "__metatable");
}

static bool is_protected(lua_State *lua, int index)
{
    const int type = luaL_getmetafield(lua, index, "__metatable");
    lua_pop(lua, type != LUA_TNIL);
    return type == LUA_TLIGHTUSERDATA;
}

/* Each of the wrappers below has Lua's own function as its upvalue, and ends with this. */
static int call_original(lua_State *lua)
{
    return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}

static int guard_metatable(lua_State *lua)
{
    luaL_checkany(lua, 1);
    if (is_protected(lua, 1))
        runtime_fail(lua, FAILURE_VIOLATION, "it may not touch a metatable that is not its own");
    /* A finalizer runs without the hook, and a weak table shows when the collector ran. */
    static const char *const fields[] = {"__gc", "__mode"};
    for (size_t i = 0; i < COUNT_OF(fields) && lua_istable(lua, 2); i++) {
        lua_pushstring(lua, fields[i]);
        if (lua_rawget(lua, 2) != LUA_TNIL)
            runtime_fail(lua, FAILURE_VIOLATION, "it may not use %s", fields[i]);
        lua_pop(lua, 1);
    }
    return call_original(lua);
}

static int guard_rawset(lua_State *lua)
{
    luaL_checkany(lua, 3);
    return is_protected(lua, 1) ? refuse_change(lua) : call_original(lua);
}

/* Replaces a value that Lua would show by its address with a text. */
static void hide_address(lua_State *lua, int index)
{
    if (!lua_istable(lua, index) && !lua_isfunction(lua, index) && !lua_isthread(lua, index))
        return;
    if (luaL_getmetafield(lua, index, "__tostring") != LUA_TNIL) {
        lua_pop(lua, 1);
        return;
    }
    lua_pushfstring(lua, "%s: %I", luaL_typename(lua, index),
                    (lua_Integer)runtime_serial(lua, index));
    lua_replace(lua, index);
}

static int guard_tostring(lua_State *lua)
{
    hide_address(lua, 1);
    return call_original(lua);
}

static int guard_format(lua_State *lua)
{
    size_t length;
    const char *format = luaL_checklstring(lua, 1, &length);
    runtime_charge((int64_t)length / 8 + 20 * (int64_t)lua_gettop(lua));
    for (const char *at = format, *end = format + length; at < end; at++)
        if (*at == '%' && *(at += 1 + strspn(at + 1, "-+ #.0123456789")) == 'p')
            runtime_fail(lua, FAILURE_VIOLATION, "it may not use %%p, which shows an address");
    for (int i = 2; i <= lua_gettop(lua); i++)
        hide_address(lua, i);
    return call_original(lua);
}

/* What does not fit in memory is left to fail as that. */
static int charge_rep(lua_State *lua)
{
    const double count = (double)luaL_checkinteger(lua, 2);
    const double bytes = count * (double)(lua_rawlen(lua, 1) + lua_rawlen(lua, 3));
    if (count > 0 && bytes <= RUNTIME_HEAP_BYTES)
        runtime_charge((int64_t)MIN(count / 4, SLICE_INSTRUCTIONS + 1));
    return call_original(lua);
}

static int charge_move(lua_State *lua)
{
    const double count = (double)luaL_checkinteger(lua, 3) - (double)luaL_checkinteger(lua, 2);
    runtime_charge((int64_t)MIN(MAX(count, 0), SLICE_INSTRUCTIONS + 1));
    return call_original(lua);
}

/* For a function that may visit each item of its first argument so many times. */
static int charge_items(lua_State *lua, int64_t times)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    const lua_Integer count = luaL_len(lua, 1);
    runtime_charge(MIN(MAX(count, 0), SLICE_INSTRUCTIONS + 1) * times);
    return call_original(lua);
}

static int charge_sort(lua_State *lua)
{
    return charge_items(lua, 30);
}

static int charge_whole(lua_State *lua)
{
    return charge_items(lua, 1);
}

/* These two are cheap at the end of a list. */
static int charge_insert(lua_State *lua)
{
    return charge_items(lua, lua_gettop(lua) > 2);
}

static int charge_remove(lua_State *lua)
{
    return charge_items(lua, lua_gettop(lua) > 1);
}

static int print(lua_State *lua)
{
    const int count = lua_gettop(lua);
    runtime_charge(PRINT_COST * (int64_t)(count + 1));
    for (int i = 1; i <= count; i++)
        hide_address(lua, i);
    luaL_Buffer line;
    luaL_buffinit(lua, &line);
    for (int i = 1; i <= count; i++) {
        luaL_addstring(&line, i > 1 ? " " : "");
        luaL_tolstring(lua, i, NULL);
        luaL_addvalue(&line);
    }
    runtime_print((struct span){luaL_buffaddr(&line), luaL_bufflen(&line)});
    return 0;
}

static int draw_random(lua_State *lua)
{
    const int count = lua_gettop(lua);
    const uint64_t bits = runtime_random();
    if (!count) {
        lua_pushnumber(lua, (double)(bits >> 11) * 0x1p-53);
        return 1;
    }
    const lua_Integer low = count > 1 ? luaL_checkinteger(lua, 1) : 1;
    const lua_Integer high = luaL_checkinteger(lua, count > 1 ? 2 : 1);
    luaL_argcheck(lua, low <= high, count, "interval is empty");
    const uint64_t choices = (uint64_t)high - (uint64_t)low + 1;
    const uint64_t drawn = (uint64_t)low + (choices ? bits % choices : bits);
    lua_pushinteger(lua, (lua_Integer)drawn);
    return 1;
}

static int seed_random(lua_State *lua)
{
    if (lua_isinteger(lua, 1))
        runtime_seed((uint64_t)lua_tointeger(lua, 1));
    return 0;
}

/* A NULL function removes the name. */
static const struct {
    const char *library;
    const char *name;
    lua_CFunction function;
} replacements[] = {
    {LUA_GNAME, "load"},
    {LUA_GNAME, "loadfile"},
    {LUA_GNAME, "dofile"},
    {LUA_GNAME, "warn"},
    {LUA_GNAME, "collectgarbage"},
    {LUA_GNAME, LUA_GNAME},
    {LUA_STRLIBNAME, "dump"},
    {LUA_GNAME, "getmetatable", guard_metatable},
    {LUA_GNAME, "setmetatable", guard_metatable},
    {LUA_GNAME, "rawset", guard_rawset},
    {LUA_GNAME, "tostring", guard_tostring},
    {LUA_GNAME, "print", print},
    {LUA_GNAME, "next", library_next},
    {LUA_GNAME, "pairs", library_pairs},
    {LUA_GNAME, "random", draw_random},
    {LUA_STRLIBNAME, "format", guard_format},
    {LUA_STRLIBNAME, "rep", charge_rep},
    {LUA_TABLIBNAME, "sort", charge_sort},
    {LUA_TABLIBNAME, "concat", charge_whole},
    {LUA_TABLIBNAME, "unpack", charge_whole},
    {LUA_TABLIBNAME, "move", charge_move},
    {LUA_TABLIBNAME, "insert", charge_insert},
    {LUA_TABLIBNAME, "remove", charge_remove},
    {LUA_MATHLIBNAME, "random", draw_random},
    {LUA_MATHLIBNAME, "randomseed", seed_random},
};

/* Gives the table on top of the stack a metatable with these functions. Without `read`, what it
 * lacks is read from the table below it. */
static void set_guards(lua_State *lua, lua_CFunction read, lua_CFunction write)
{
    lua_newtable(lua);
    if (read)
        lua_pushcfunction(lua, read);
    else
        lua_pushvalue(lua, -3);
    lua_setfield(lua, -2, "__index");
    if (write) {
        lua_pushcfunction(lua, write);
        lua_setfield(lua, -2, "__newindex");
    }
    library_protect_metatable(lua);
    lua_setmetatable(lua, -2);
}

void library_open(lua_State *lua)
{
    static const luaL_Reg libraries[] = {
        {LUA_GNAME, luaopen_base},       {LUA_STRLIBNAME, luaopen_string},
        {LUA_TABLIBNAME, luaopen_table}, {LUA_MATHLIBNAME, luaopen_math},
        {LUA_UTF8LIBNAME, luaopen_utf8}, {LUA_COLIBNAME, luaopen_coroutine},
    };
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        luaL_requiref(lua, libraries[i].name, libraries[i].func, true);
    lua_settop(lua, 0);
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    for (size_t i = 0; i < COUNT_OF(replacements); i++) {
        lua_getfield(lua, 1, replacements[i].library);
        if (replacements[i].function) {
            lua_getfield(lua, 2, replacements[i].name);
            lua_pushcclosure(lua, replacements[i].function, 1);
        } else {
            lua_pushnil(lua);
        }
        lua_setfield(lua, 2, replacements[i].name);
        lua_settop(lua, 1);
    }
    /* The code gets an empty table in front of each library. */
    for (size_t i = 1; i < COUNT_OF(libraries); i++) {
        lua_getglobal(lua, libraries[i].name);
        set_guards(lua, read_missing_function, NULL);
        lua_newtable(lua);
        set_guards(lua, NULL, refuse_change);
        lua_setglobal(lua, libraries[i].name);
    }
    lua_pushglobaltable(lua);
    set_guards(lua, read_missing_global, NULL);
    lua_pushliteral(lua, "");
    lua_getmetatable(lua, -1);
    library_protect_metatable(lua);
    lua_settop(lua, 0);
}

void library_push_globals(lua_State *lua)
{
    lua_pushglobaltable(lua);
    lua_newtable(lua);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, -2, LUA_GNAME);
    set_guards(lua, NULL, write_global);
    lua_remove(lua, -2);
}

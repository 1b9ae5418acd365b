/* An object is an empty table with a protected metatable. A table in the registry leads from each
 * such table to its thing, and back. */
#include "area/worker/world_api.h"

#include "area/worker/carrying.h"
#include "base/text/utf8.h"
#include "sandbox/worker/library.h"
#include "sandbox/worker/runtime.h"

#include <math.h>

#define THINGS "things"
#define METATABLE "object"

enum {
    MAX_NEW_OBJECTS = 64,
    MAX_MESSAGES = 32,
    MAX_KEPT_BYTES = 1024 * 1024, /* of the texts that one command writes */
    LIST_COST = 20,               /* instructions for each thing of the scene */
};

struct running_behaviour running;

static struct thing *to_thing(lua_State *lua, int index)
{
    index = lua_absindex(lua, index);
    lua_getfield(lua, LUA_REGISTRYINDEX, THINGS);
    lua_pushvalue(lua, index);
    lua_rawget(lua, -2);
    struct thing *thing = lua_islightuserdata(lua, -1) ? lua_touserdata(lua, -1) : NULL;
    lua_pop(lua, 2);
    return thing;
}

static struct thing *check_thing(lua_State *lua, int index)
{
    struct thing *thing = to_thing(lua, index);
    if (!thing)
        runtime_fail(lua, FAILURE_ERROR, "an object is needed, not %s", luaL_typename(lua, index));
    thing->is_read = true;
    return thing;
}

static void check_writing(lua_State *lua, const char *what)
{
    if (!running.may_write)
        runtime_fail(lua, FAILURE_ERROR, "a test may only read, but it %s", what);
}

static void note_change(lua_State *lua, struct thing *thing)
{
    lua_Debug caller = {0};
    if (lua_getstack(lua, 1, &caller))
        lua_getinfo(lua, "l", &caller);
    thing->changed_at = (struct code_place){running.module, MAX(caller.currentline, 0)};
    thing->is_changed = true;
}

static const char *check_text(lua_State *lua, int index, size_t max_bytes)
{
    struct span text;
    text.data = luaL_checklstring(lua, index, &text.length);
    if (text.length > max_bytes)
        runtime_fail(lua, FAILURE_ERROR, "a text of %zu bytes is given where %zu are the most",
                     text.length, max_bytes);
    if (utf8_valid_length(text) != text.length || strlen(text.data) != text.length)
        runtime_fail(lua, FAILURE_ERROR, "a text must be UTF-8 without zero bytes");
    running.kept_bytes += text.length + 64;
    if (running.kept_bytes > MAX_KEPT_BYTES)
        runtime_fail(lua, FAILURE_ERROR, "it writes more than one command may");
    return arena_text(running.scene->arena, text.data);
}

const char *world_api_check_message(lua_State *lua, int index)
{
    return check_text(lua, index, AREA_MAX_TEXT_BYTES);
}

static const char *check_name(lua_State *lua, int index)
{
    struct name name;
    const char *error = name_parse_new(running.scene->arena,
                                       span_of(check_text(lua, index, AREA_MAX_TEXT_BYTES)), &name);
    if (error)
        runtime_fail(lua, FAILURE_ERROR, "the name %s", error);
    return name.shown;
}

/* An object stands for its id, as in `item.owner = command.actor`. */
static struct value check_value(lua_State *lua, int index)
{
    const struct thing *thing = to_thing(lua, index);
    if (thing)
        return (struct value){VALUE_TEXT, .text = thing->object.id};
    if (lua_isnil(lua, index))
        return (struct value){VALUE_NONE};
    if (lua_isboolean(lua, index))
        return (struct value){VALUE_BOOLEAN, .truth = lua_toboolean(lua, index)};
    if (lua_isinteger(lua, index))
        return (struct value){VALUE_INTEGER, .integer = lua_tointeger(lua, index)};
    if (lua_type(lua, index) == LUA_TSTRING)
        return (struct value){VALUE_TEXT, .text = check_text(lua, index, MAX_PROPERTY_BYTES)};
    if (lua_type(lua, index) != LUA_TNUMBER || !isfinite(lua_tonumber(lua, index)))
        runtime_fail(lua, FAILURE_ERROR, "a property holds a string, a finite number or a boolean");
    return value_of_number(lua_tonumber(lua, index));
}

static void push_value(lua_State *lua, struct value value)
{
    if (value.kind == VALUE_BOOLEAN)
        lua_pushboolean(lua, value.truth);
    else if (value.kind == VALUE_INTEGER)
        lua_pushinteger(lua, value.integer);
    else if (value.kind == VALUE_NUMBER)
        lua_pushnumber(lua, value.number);
    else
        lua_pushstring(lua, value.kind ? value.text : NULL);
}

static int read_field(lua_State *lua)
{
    struct thing *thing = check_thing(lua, 1);
    const char *key = luaL_checkstring(lua, 2);
    if (strcmp(key, "id") == 0)
        lua_pushstring(lua, thing->object.id);
    else if (strcmp(key, "kind") == 0)
        lua_pushstring(lua, thing->object.kind);
    else if (strcmp(key, "name") == 0)
        lua_pushstring(lua, thing_name(thing));
    else if (strcmp(key, "template") == 0)
        lua_pushstring(lua, thing->object.template[0] ? thing->object.template : NULL);
    else if (strcmp(key, "hidden") == 0)
        lua_pushboolean(lua, thing->object.hidden);
    else
        push_value(lua, thing_get(thing, key));
    return 1;
}

static void set_property(lua_State *lua, struct thing *thing, const char *key)
{
    const char *name;
    const char *error = property_name_parse(running.scene->arena, span_of(key), &name);
    if (error || strcmp(name, key) != 0)
        runtime_fail(lua, FAILURE_ERROR, "the property name \"%.60s\" %s", key,
                     error ? error : "must be in small letters");
    if (thing->changes.count > MAX_PROPERTIES)
        runtime_fail(lua, FAILURE_ERROR, "an object may have %d properties", MAX_PROPERTIES);
    error = carrying_set(running.scene, thing, name, check_value(lua, 3));
    if (error)
        runtime_fail(lua, FAILURE_ERROR, "%s", error);
}

static int write_field(lua_State *lua)
{
    struct thing *thing = check_thing(lua, 1);
    const char *key = check_text(lua, 2, AREA_MAX_TEXT_BYTES);
    check_writing(lua, arena_format(running.scene->arena, "sets \"%.60s\"", key));
    if (strcmp(key, "id") == 0 || strcmp(key, "kind") == 0 || strcmp(key, "template") == 0)
        runtime_fail(lua, FAILURE_ERROR, "an object's %s cannot be changed", key);
    if (strcmp(key, "name") == 0)
        thing->new_name = check_name(lua, 3);
    else if (strcmp(key, "hidden") == 0)
        thing->object.hidden = lua_toboolean(lua, 3);
    else
        set_property(lua, thing, key);
    note_change(lua, thing);
    return 0;
}

static int show_thing(lua_State *lua)
{
    lua_pushstring(lua, thing_name(check_thing(lua, 1)));
    return 1;
}

void world_api_begin(lua_State *lua, struct scene *scene)
{
    static const luaL_Reg methods[] = {
        {"__index", read_field}, {"__newindex", write_field}, {"__tostring", show_thing}, {0}};
    running = (struct running_behaviour){scene};
    if (luaL_newmetatable(lua, METATABLE)) {
        luaL_setfuncs(lua, methods, 0);
        library_protect_metatable(lua);
    }
    lua_pop(lua, 1);
    lua_newtable(lua);
    lua_setfield(lua, LUA_REGISTRYINDEX, THINGS);
}

void world_api_push_thing(lua_State *lua, struct thing *thing)
{
    lua_getfield(lua, LUA_REGISTRYINDEX, THINGS);
    if (lua_rawgetp(lua, -1, thing) == LUA_TNIL && thing) {
        lua_pop(lua, 1);
        lua_newtable(lua);
        luaL_setmetatable(lua, METATABLE);
        lua_pushvalue(lua, -1);
        lua_rawsetp(lua, -3, thing);
        lua_pushvalue(lua, -1);
        lua_pushlightuserdata(lua, thing);
        lua_rawset(lua, -4);
    }
    lua_remove(lua, -2);
}

static void set_thing(lua_State *lua, const char *field, struct thing *thing)
{
    world_api_push_thing(lua, thing);
    lua_setfield(lua, -2, field);
}

static void set_text(lua_State *lua, const char *field, const char *text)
{
    lua_pushstring(lua, text);
    lua_setfield(lua, -2, field);
}

void world_api_push_command(lua_State *lua)
{
    const struct scene *scene = running.scene;
    const struct area_task *task = scene->task;
    char digits[VALUE_NUMBER_SIZE];
    lua_newtable(lua);
    set_text(lua, "verb", task->verb);
    set_text(lua, "direction", scene->direction);
    set_text(lua, "text",
             task->arguments.count ? value_format(task->arguments.items[0].value, digits) : NULL);
    set_thing(lua, "actor", scene->actor);
    set_thing(lua, "place", scene->place);
    set_thing(lua, "destination", scene->destination);
    set_thing(lua, "object", scene->named.count > 0 ? scene->named.items[0] : NULL);
    set_thing(lua, "target", scene->named.count > 1 ? scene->named.items[1] : NULL);
    lua_newtable(lua);
    for (size_t i = 0; i < task->arguments.count; i++) {
        push_value(lua, task->arguments.items[i].value);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    lua_setfield(lua, -2, "arguments");
}

/* A list may be long, and its memory is not Lua's, so it is made in an arena of its own. */
static int push_list(lua_State *lua, const struct cell *cell, const struct thing *owner)
{
    struct arena arena = {0};
    struct scene scratch = *running.scene;
    scratch.arena = &arena;
    runtime_charge(LIST_COST * (int64_t)scratch.things.count);
    const struct things things =
        cell ? scene_at(&scratch, *cell) : scene_carried_by(&scratch, owner);
    lua_newtable(lua);
    for (size_t i = 0; i < things.count; i++) {
        world_api_push_thing(lua, things.items[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    arena_free(&arena);
    return 1;
}

static int world_get(lua_State *lua)
{
    runtime_charge((int64_t)running.scene->things.count);
    world_api_push_thing(
        lua, lua_isnil(lua, 1) ? NULL : scene_find(running.scene, luaL_checkstring(lua, 1)));
    return 1;
}

static int world_at(lua_State *lua)
{
    struct cell cell;
    for (size_t axis = 0; axis < COUNT_OF(cell_axis_names); axis++) {
        const lua_Integer number = luaL_checkinteger(lua, (int)axis + 1);
        luaL_argcheck(lua, cell_is_coordinate(number), (int)axis + 1, "it is outside the map");
        *cell_axis(&cell, axis) = (int32_t)number;
    }
    const struct area_task *task = running.scene->task;
    for (size_t i = 0; i < task->crowded.count; i++)
        if (cell_equal(task->crowded.items[i], cell))
            runtime_fail(lua, FAILURE_ERROR, "that cell holds more objects than world.at lists");
    return push_list(lua, &cell, NULL);
}

static int world_carried(lua_State *lua)
{
    return push_list(lua, NULL, check_thing(lua, 1));
}

static int world_create(lua_State *lua)
{
    static const char *const kinds[] = {"item", "creature", "place", NULL};
    struct scene *scene = running.scene;
    check_writing(lua, "creates an object");
    if (scene->things.count - scene->task->objects.count >= MAX_NEW_OBJECTS)
        runtime_fail(lua, FAILURE_ERROR, "one command may create %d objects", MAX_NEW_OBJECTS);
    const char *kind = kinds[luaL_checkoption(lua, 1, NULL, kinds)];
    const char *template = lua_isnil(lua, 2) ? "" : check_name(lua, 2);
    struct thing *thing =
        scene_create(scene, kind, template, check_name(lua, lua_isnoneornil(lua, 3) ? 2 : 3));
    thing_put_down(scene, thing);
    note_change(lua, thing);
    world_api_push_thing(lua, thing);
    return 1;
}

static int world_delete(lua_State *lua)
{
    struct thing *thing = check_thing(lua, 1);
    check_writing(lua, "deletes an object");
    if (thing_is(thing, "character") || thing_is(thing, "household"))
        runtime_fail(lua, FAILURE_ERROR, "a behaviour may not delete a %s", thing->object.kind);
    note_change(lua, thing);
    carrying_delete(running.scene, thing, thing->changed_at);
    return 0;
}

static int add_message(lua_State *lua, enum message_kind kind, const struct thing *to, int index)
{
    check_writing(lua, "sends a message. Return false and the message instead");
    if (running.messages++ >= MAX_MESSAGES)
        runtime_fail(lua, FAILURE_ERROR, "one command may send %d messages", MAX_MESSAGES);
    scene_add_message(running.scene, kind, to, world_api_check_message(lua, index));
    return 0;
}

static int world_tell(lua_State *lua)
{
    return add_message(lua, TELL_PLAYER, check_thing(lua, 1), 2);
}

static int world_announce(lua_State *lua)
{
    return add_message(lua, TELL_SIGHT, NULL, 1);
}

void world_api_push_world(lua_State *lua)
{
    static const luaL_Reg functions[] = {{"get", world_get},           {"at", world_at},
                                         {"carried", world_carried},   {"create", world_create},
                                         {"delete", world_delete},     {"tell", world_tell},
                                         {"announce", world_announce}, {0}};
    lua_newtable(lua);
    luaL_setfuncs(lua, functions, 0);
}

#include "vivarium/worker/self.h"

#include "sandbox/worker/library.h"
#include "sandbox/worker/plain_value.h"
#include "sandbox/worker/runtime.h"

#include <math.h>

enum field {
    FIELD_ID,
    FIELD_X,
    FIELD_Y,
    FIELD_ENERGY,
    FIELD_MAX_ENERGY,
    FIELD_HEALTH,
    FIELD_GROWTH,
    FIELD_AGE,
    FIELD_GENERATION,
    FIELD_SPEED,
    FIELD_SIGHT,
    FIELD_TERRAIN,
    FIELD_SICK,
    FIELD_CAN_REPRODUCE,
    FIELD_ATTACKER,
    FIELD_REFUSED,
    FIELDS,
};

static const char *const field_names[FIELDS] = {
    "id",         "x",     "y",     "energy",  "max_energy", "health",        "growth",   "age",
    "generation", "speed", "sight", "terrain", "sick",       "can_reproduce", "attacker", "refused",
};

struct turn *self_turn(lua_State *lua)
{
    const int top = lua_gettop(lua);
    if (!lua_istable(lua, 1) || !lua_getmetatable(lua, 1) ||
        !lua_rawequal(lua, -1, lua_upvalueindex(2)))
        luaL_error(lua, "a method needs a colon, as in self:look()");
    lua_settop(lua, top);
    return lua_touserdata(lua, lua_upvalueindex(1));
}

/* Reads a number from the table that is the method's first argument. */
static double read_member(lua_State *lua, const char *name, const char *expected)
{
    int is_number = false;
    luaL_argexpected(lua, lua_istable(lua, 2), 2, expected);
    lua_getfield(lua, 2, name);
    const double number = lua_tonumberx(lua, -1, &is_number);
    if (!is_number || isnan(number))
        luaL_argerror(lua, 2,
                      lua_pushfstring(lua, "%s expected, but its %s is %s", expected, name,
                                      is_number            ? "NaN, as from 0/0"
                                      : lua_isnil(lua, -1) ? "nil"
                                                           : "not a number"));
    lua_pop(lua, 1);
    return number;
}

static int16_t read_coordinate(lua_State *lua, const char *name)
{
    const double place = read_member(lua, name, "a table with x and y") * CELL;
    return (int16_t)lrint(MIN(MAX(place, INT16_MIN), INT16_MAX));
}

static int ask_to_move(lua_State *lua, enum wish_move move)
{
    struct wish *wish = &self_turn(lua)->wish;
    const int pace_index = move == MOVE_WANDER ? 2 : 3;
    const double pace = luaL_optnumber(lua, pace_index, move == MOVE_WANDER ? 0.5 : 1);
    luaL_argcheck(lua, pace >= 0, pace_index, "a pace is from 0 to 1");
    if (move != MOVE_WANDER) {
        wish->x = read_coordinate(lua, "x");
        wish->y = read_coordinate(lua, "y");
    }
    wish->move = move;
    wish->pace = (uint8_t)lrint(MIN(pace, 1) * 100);
    return 0;
}

static int move_toward(lua_State *lua)
{
    return ask_to_move(lua, MOVE_TOWARD);
}

static int move_away(lua_State *lua)
{
    return ask_to_move(lua, MOVE_AWAY);
}

static int wander(lua_State *lua)
{
    return ask_to_move(lua, MOVE_WANDER);
}

static int ask_to_touch(lua_State *lua, enum wish_action action)
{
    struct wish *wish = &self_turn(lua)->wish;
    const double id = lua_isinteger(lua, 2) ? lua_tonumber(lua, 2)
                                            : read_member(lua, "id", "a creature from self:look()");
    wish->target = id > 0 && id <= UINT32_MAX ? (uint32_t)id : 0;
    wish->action = action;
    return 0;
}

static int eat(lua_State *lua)
{
    return ask_to_touch(lua, ACTION_EAT);
}

static int attack(lua_State *lua)
{
    return ask_to_touch(lua, ACTION_ATTACK);
}

static int defend(lua_State *lua)
{
    self_turn(lua)->wish.action = ACTION_DEFEND;
    return 0;
}

static int reproduce(lua_State *lua)
{
    struct turn *turn = self_turn(lua);
    turn->wish.action = ACTION_REPRODUCE;
    turn->young_memory.length = 0;
    if (lua_isnoneornil(lua, 2))
        return 0;
    const char *error = plain_value_pack(lua, 2, MAX_MEMORY_BYTES, &turn->young_memory);
    if (error)
        runtime_fail(lua, FAILURE_ERROR, "the young's memory %s", error);
    runtime_charge((int64_t)turn->young_memory.length);
    return 0;
}

static void push_field(lua_State *lua, const struct senses *senses, enum field field)
{
    static const char *const terrains[] = {TERRAIN_NAMES};
    static const char *const refusals[] = {EACH_REFUSAL(REFUSAL_TEXT)};
    const uint32_t integers[FIELDS] = {[FIELD_ID] = senses->id,
                                       [FIELD_ENERGY] = senses->energy,
                                       [FIELD_MAX_ENERGY] = senses->max_energy,
                                       [FIELD_AGE] = senses->age,
                                       [FIELD_GENERATION] = senses->generation,
                                       [FIELD_ATTACKER] = senses->attacker};
    switch (field) {
    case FIELD_X:
    case FIELD_Y:
        lua_pushnumber(lua, (double)(field == FIELD_X ? senses->x : senses->y) / CELL);
        break;
    case FIELD_SPEED:
    case FIELD_SIGHT:
        lua_pushnumber(lua, (double)(field == FIELD_SPEED ? senses->speed : senses->sight) / CELL);
        break;
    case FIELD_HEALTH:
    case FIELD_GROWTH:
        lua_pushnumber(lua, (field == FIELD_HEALTH ? senses->health : senses->growth) / 100.0);
        break;
    case FIELD_SICK:
    case FIELD_CAN_REPRODUCE:
        lua_pushboolean(lua, field == FIELD_SICK ? senses->is_sick : senses->can_reproduce);
        break;
    case FIELD_TERRAIN:
    case FIELD_REFUSED:
        lua_pushstring(lua, field == FIELD_TERRAIN ? terrains[senses->terrain]
                                                   : refusals[senses->refusal]);
        break;
    default:
        if (field == FIELD_ATTACKER && !senses->attacker)
            lua_pushnil(lua);
        else
            lua_pushinteger(lua, integers[field]);
    }
}

/* Its second upvalue holds the methods, and the numbers of the fields. */
static int read_self(lua_State *lua)
{
    const struct turn *turn = lua_touserdata(lua, lua_upvalueindex(1));
    if (lua_rawget(lua, lua_upvalueindex(2)) == LUA_TNUMBER)
        push_field(lua, &turn->senses, (enum field)lua_tointeger(lua, -1));
    return 1;
}

static int write_self(lua_State *lua)
{
    const char *name = lua_type(lua, 2) == LUA_TSTRING ? lua_tostring(lua, 2) : "?";
    if (strcmp(name, "memory") != 0)
        return luaL_error(
            lua,
            "self.%s cannot be set. A creature asks by methods such as self:eat(), and "
            "keeps its own data in self.memory",
            name);
    lua_rawset(lua, 1);
    return 0;
}

void self_push_metatable(lua_State *lua, struct turn *turn)
{
    static const luaL_Reg methods[] = {
        {"look", self_look},          {"nearest", self_nearest},
        {"move_toward", move_toward}, {"move_away", move_away},
        {"wander", wander},           {"eat", eat},
        {"attack", attack},           {"defend", defend},
        {"reproduce", reproduce},     {0},
    };
    lua_newtable(lua);
    const int metatable = lua_gettop(lua);
    lua_pushlightuserdata(lua, turn);
    lua_newtable(lua);
    lua_pushlightuserdata(lua, turn);
    lua_pushvalue(lua, metatable);
    luaL_setfuncs(lua, methods, 2);
    for (int field = 0; field < FIELDS; field++) {
        lua_pushinteger(lua, field);
        lua_setfield(lua, -2, field_names[field]);
    }
    lua_pushcclosure(lua, read_self, 2);
    lua_setfield(lua, metatable, "__index");
    lua_pushcfunction(lua, write_self);
    lua_setfield(lua, metatable, "__newindex");
    library_protect_metatable(lua);
}

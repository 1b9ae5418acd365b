/* self:look() and self:nearest(). */
#include "sandbox/worker/runtime.h"
#include "vivarium/worker/self.h"

#include <math.h>

enum {
    MAX_SEEN = 16,
    ALWAYS_SEEN = 3 * CELL / 2, /* whatever its camouflage */
    LOOK_COST = 50,
    SEEN_COST = 80,
};

static const char *const kind_names[] = {KIND_NAMES, NULL};

struct seen {
    const struct sighting *sighting;
    int kind;
    int distance_squared;
};

/* The nearest first. */
struct seen_list {
    struct seen items[MAX_SEEN + 1];
    size_t count;
    size_t max;
};

static void consider(const struct senses *senses, const struct sighting *sighting, int kind,
                     struct seen_list *list)
{
    const int x = sighting->x - senses->x;
    const int y = sighting->y - senses->y;
    const int range = MAX(senses->sight * sighting->visibility / 100, ALWAYS_SEEN);
    const struct seen seen = {sighting, kind, x * x + y * y};
    if (seen.distance_squared > range * range || sighting->id == senses->id)
        return;
    size_t at = list->count;
    for (; at && list->items[at - 1].distance_squared > seen.distance_squared; at--)
        list->items[at] = list->items[at - 1];
    list->items[at] = seen;
    list->count = MIN(list->count + 1, list->max);
}

static void find_kind(const struct turn *turn, int kind, struct seen_list *list)
{
    const struct senses *senses = &turn->senses;
    const int left = MAX(senses->x - senses->sight, 0) / BLOCK;
    const int right = MIN((senses->x + senses->sight) / BLOCK, BLOCK_COLUMNS - 1);
    const int bottom = MIN((senses->y + senses->sight) / BLOCK, BLOCK_ROWS - 1);
    for (int row = MAX(senses->y - senses->sight, 0) / BLOCK; row <= bottom; row++) {
        const uint16_t *starts = &turn->index.starts[kind * BLOCKS + row * BLOCK_COLUMNS];
        runtime_charge(starts[right + 1] - starts[left]);
        for (size_t i = starts[left]; i < starts[right + 1]; i++)
            consider(senses, &turn->sightings[i], kind, list);
    }
}

/* Fills the list with what the method's argument asks for. */
static const struct turn *find(lua_State *lua, size_t max, struct seen_list *list)
{
    const struct turn *turn = self_turn(lua);
    const int wanted = lua_isnoneornil(lua, 2) ? -1 : luaL_checkoption(lua, 2, NULL, kind_names);
    list->count = 0;
    list->max = max;
    for (int kind = 0; kind < SEEN_KINDS; kind++)
        if (wanted < 0 || kind == wanted)
            find_kind(turn, kind, list);
    runtime_charge(LOOK_COST + SEEN_COST * (int64_t)list->count);
    return turn;
}

static void set_number(lua_State *lua, const char *name, double number)
{
    lua_pushnumber(lua, number);
    lua_setfield(lua, -2, name);
}

static void push_seen(lua_State *lua, const struct turn *turn, const struct seen *seen)
{
    const struct sighting *sighting = seen->sighting;
    lua_createtable(lua, 0, 10);
    lua_pushinteger(lua, sighting->id);
    lua_setfield(lua, -2, "id");
    lua_pushinteger(lua, sighting->food);
    lua_setfield(lua, -2, "food");
    lua_pushstring(lua, kind_names[seen->kind]);
    lua_setfield(lua, -2, "kind");
    lua_pushstring(lua, turn->names[sighting->species]);
    lua_setfield(lua, -2, "species");
    lua_pushboolean(lua, sighting->species == turn->species);
    lua_setfield(lua, -2, "kin");
    set_number(lua, "x", (double)sighting->x / CELL);
    set_number(lua, "y", (double)sighting->y / CELL);
    set_number(lua, "distance", sqrt(seen->distance_squared) / CELL);
    set_number(lua, "growth", sighting->growth / 100.0);
    set_number(lua, "health", sighting->health / 100.0);
}

int self_look(lua_State *lua)
{
    struct seen_list list;
    const lua_Integer max = luaL_optinteger(lua, 3, MAX_SEEN);
    const struct turn *turn = find(lua, (size_t)MIN(MAX(max, 0), MAX_SEEN), &list);
    lua_createtable(lua, (int)list.count, 0);
    for (size_t i = 0; i < list.count; i++) {
        push_seen(lua, turn, &list.items[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    return 1;
}

int self_nearest(lua_State *lua)
{
    struct seen_list list;
    const struct turn *turn = find(lua, 1, &list);
    if (list.count)
        push_seen(lua, turn, list.items);
    else
        lua_pushnil(lua);
    return 1;
}

#include "vivarium/worker/answers.h"

#include "sandbox/message.h"
#include "sandbox/worker/plain_value.h"
#include "vivarium/worker/self.h"

/* What stays at the bottom of Lua's stack. */
enum {
    ACT = 1,
    SELVES, /* by id */
    METATABLE,
    MEMORY_KEY,
};

/* The process has one species, and a failure must find its answer from anywhere. */
static struct {
    struct answers_host host;
    lua_State *lua;
    int act_line;
    struct turn turn;
    struct buffer names;
    struct buffer log;
    int log_lines;
    struct buffer memory;
    struct buffer answer; /* always has room for a failure */
} worker;

static void keep_room_for_failure(void)
{
    buffer_reserve(&worker.answer, 2 + sizeof(struct failure));
}

static void fail(const struct failure *given)
{
    struct failure failure = *given;
    if (!failure.line)
        failure.line = (uint16_t)worker.act_line;
    buffer_add_char(&worker.answer, ANSWER_FAILURE);
    buffer_add(&worker.answer, &failure, sizeof failure);
    worker.host.send_last(&worker.answer);
}

static void print(struct span line)
{
    if (++worker.log_lines > MAX_LOG_LINES)
        return;
    buffer_add(&worker.log, line.data, strnlen(line.data, MIN(line.length, MAX_LOG_LINE_BYTES)));
    buffer_add_char(&worker.log, '\0');
}

/* Pushes a copy of the species' table without its functions, and with `act` as true if that is one.
 * The engine checks it. */
static void push_definition(lua_State *lua)
{
    lua_newtable(lua);
    for (lua_pushnil(lua); lua_next(lua, 1); lua_settop(lua, 3)) {
        if (lua_type(lua, 3) != LUA_TSTRING)
            continue;
        const char *name = lua_tostring(lua, 3);
        if (lua_isfunction(lua, 4) || (lua_istable(lua, 4) && strcmp(name, "traits") != 0))
            lua_pushboolean(lua, lua_isfunction(lua, 4));
        else if (strcmp(name, "act") == 0)
            lua_pushboolean(lua, false);
        lua_setfield(lua, 2, name);
    }
}

struct buffer *answer_code(const struct answers_host *host, struct span code)
{
    worker.host = *host;
    message_start(&worker.answer);
    keep_room_for_failure();
    lua_State *lua = worker.lua =
        runtime_open(&(struct runtime_host){fail, print, host->is_unmetered});
    runtime_load(code);
    runtime_run(0, 0);
    if (!lua_istable(lua, 1))
        runtime_fail(NULL, FAILURE_ERROR,
                     "the file must end by returning a table, with name, kind and act");
    push_definition(lua);
    const char *error = plain_value_pack(lua, 2, MAX_DEFINITION_BYTES, &worker.memory);
    if (error)
        runtime_fail(NULL, FAILURE_ERROR, "the table that it returns %s", error);

    lua_pushliteral(lua, "act");
    lua_Debug act;
    if (lua_rawget(lua, 1) == LUA_TFUNCTION) {
        lua_copy(lua, -1, ACT);
        lua_getinfo(lua, ">S", &act);
        worker.act_line = MAX(act.linedefined, 0);
    }
    lua_settop(lua, ACT);
    lua_newtable(lua);
    self_push_metatable(lua, &worker.turn);
    lua_pushliteral(lua, "memory");
    buffer_add_char(&worker.answer, ANSWER_DEFINITION);
    buffer_add(&worker.answer, worker.memory.data, worker.memory.length);
    return &worker.answer;
}

static void push_self(lua_State *lua, uint32_t id, struct span memory)
{
    if (!memory.length) {
        lua_rawgeti(lua, SELVES, id);
        return;
    }
    lua_createtable(lua, 0, 1);
    plain_value_push(lua, memory);
    lua_setfield(lua, -2, "memory");
    lua_pushvalue(lua, METATABLE);
    lua_setmetatable(lua, -2);
    lua_pushvalue(lua, -1);
    lua_rawseti(lua, SELVES, id);
}

/* Returns the instructions that the turn has cost. */
static int64_t take_turn(lua_State *lua, struct span memory)
{
    struct turn *turn = &worker.turn;
    turn->wish = (struct wish){0};
    turn->young_memory.length = worker.memory.length = worker.log.length = 0;
    worker.log_lines = 0;
    push_self(lua, turn->senses.id, memory);
    lua_pushvalue(lua, ACT);
    lua_pushvalue(lua, -2);
    const int64_t used = worker.host.run(1, turn->senses.seed);
    lua_copy(lua, MEMORY_KEY, -1);
    lua_rawget(lua, -2);
    const char *error = plain_value_pack(lua, -1, MAX_MEMORY_BYTES, &worker.memory);
    if (error)
        runtime_fail(NULL, FAILURE_ERROR,
                     "self.memory %s. It holds up to %d bytes of numbers, strings, "
                     "booleans and tables",
                     error, MAX_MEMORY_BYTES);
    lua_settop(lua, MEMORY_KEY);

    turn->wish.memory_length = (uint16_t)worker.memory.length;
    turn->wish.young_memory_length = (uint16_t)turn->young_memory.length;
    turn->wish.log_length = (uint16_t)worker.log.length;
    buffer_add_char(&worker.answer, ANSWER_WISH);
    buffer_add(&worker.answer, &turn->wish, sizeof turn->wish);
    buffer_add(&worker.answer, worker.memory.data, worker.memory.length);
    buffer_add(&worker.answer, turn->young_memory.data, turn->young_memory.length);
    buffer_add(&worker.answer, worker.log.data, worker.log.length);
    keep_room_for_failure();
    return used + 2 * (int64_t)worker.memory.length;
}

static void take_world(const struct tick_head *head, struct span *message)
{
    struct turn *turn = &worker.turn;
    struct span names = {0};
    turn->species = head->species;
    if (head->names_length && message_take_span(message, head->names_length, &names)) {
        worker.names.length = 0;
        buffer_add(&worker.names, names.data, names.length);
        for (size_t i = 0, at = 0; i < MAX_SPECIES; at += strlen(turn->names[i++]) + 1)
            turn->names[i] = worker.names.data + at;
    }
    message_take(message, &turn->index, sizeof turn->index);
    message_take(message, turn->sightings, head->sighting_count * sizeof *turn->sightings);
    for (uint32_t i = 0, id; i < head->gone_count && message_take(message, &id, sizeof id); i++) {
        lua_pushnil(worker.lua);
        lua_rawseti(worker.lua, SELVES, id);
    }
}

struct buffer *answer_tick(struct span message)
{
    message_start(&worker.answer);
    struct tick_head head = {0};
    message_take(&message, &head, sizeof head);
    take_world(&head, &message);
    const int64_t cpu_end = runtime_cpu_time() + TICK_CPU;
    struct senses *senses = &worker.turn.senses;
    struct span memory;
    while (head.share > 0 && runtime_cpu_time() <= cpu_end &&
           message_take(&message, senses, sizeof *senses) &&
           message_take_span(&message, senses->memory_length, &memory))
        head.share -= take_turn(worker.lua, memory);
    return &worker.answer;
}

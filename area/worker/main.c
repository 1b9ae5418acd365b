/* muster-worker decides the commands in which behaviours take part, in the sandbox. Only muster
 * starts it. A module is loaded anew for each test and each effect, so a test cannot leave anything
 * behind. */
#include "area/decide.h"
#include "area/worker/protocol.h"
#include "area/worker/world_api.h"
#include "base/random.h"
#include "base/text/utf8.h"
#include "sandbox/worker/confine.h"
#include "sandbox/worker/runtime.h"

enum {
    MAX_PRINTED_LINES = 8,
    KEPT_BYTES = 64 * 1024,
};

static struct {
    lua_State *lua;
    struct buffer out; /* always has room for a failure */
    uint64_t calls;
    size_t printed_lines;
} worker;

static void report_failure(const struct failure *failure)
{
    message_start(&worker.out);
    buffer_add(&worker.out, &(struct worker_answer){(uint32_t)running.module, *failure},
               sizeof(struct worker_answer));
    confine_send(&worker.out);
    confine_exit();
}

static void print_line(struct span line)
{
    line.length = MIN(line.length, AREA_MAX_TEXT_BYTES);
    if (worker.printed_lines++ < MAX_PRINTED_LINES)
        scene_add_message(running.scene, LOG_LINE, NULL,
                          arena_copy(running.scene->arena, line.data, utf8_valid_length(line)));
}

/* Gets the compiled module, a function's name and `self`. Returns nothing if the module lacks that
 * function. Otherwise it returns true, or the text with which a test refuses. */
static int call_module(lua_State *lua)
{
    const bool is_effect = running.may_write;
    running.may_write = false;
    lua_pushvalue(lua, 1);
    lua_call(lua, 0, 1);
    if (!lua_istable(lua, -1))
        runtime_fail(NULL, FAILURE_ERROR,
                     "a behaviour must return a table of functions, such as can_use and use");
    const char *name = lua_tostring(lua, 2);
    if (!name[0] || lua_getfield(lua, -1, name) != LUA_TFUNCTION)
        return 0;
    running.may_write = is_effect;
    lua_pushvalue(lua, 3);
    world_api_push_command(lua);
    const int below = lua_gettop(lua) - 3;
    lua_call(lua, 2, LUA_MULTRET);
    /* A nil refuses, so that `return actor.has_key` is safe. */
    const bool returns_nothing = lua_gettop(lua) == below;
    luaL_checkstack(lua, 3, NULL);
    lua_settop(lua, below + 2);
    if (is_effect)
        lua_pushboolean(lua, true);
    else if (lua_type(lua, -2) == LUA_TSTRING)
        lua_pushstring(lua, world_api_check_message(lua, -2));
    else if (lua_toboolean(lua, -2) || returns_nothing)
        lua_pushnil(lua);
    else
        lua_pushstring(lua, lua_isstring(lua, -1) ? world_api_check_message(lua, -1)
                                                  : "You cannot do that.");
    return 1;
}

/* Leaves the result of call_module() on the stack. */
static void run_module(struct thing *self, size_t module, const char *function, bool may_write)
{
    lua_State *lua = worker.lua;
    running.module = module + 1;
    running.may_write = may_write;
    lua_settop(lua, 0);
    lua_pushcfunction(lua, call_module);
    runtime_load(span_of(running.scene->task->modules.items[module].source));
    lua_getupvalue(lua, -1, 1);
    lua_pushstring(lua, "world");
    world_api_push_world(lua);
    lua_rawset(lua, -3);
    lua_pop(lua, 1);
    lua_pushstring(lua, function);
    world_api_push_thing(lua, self);
    runtime_run(3, random_mix(running.scene->task->seed + worker.calls++));
}

static const char *run_test(struct scene *scene, struct thing *self, size_t module)
{
    run_module(self, module, arena_format(scene->arena, "can_%s", scene->task->verb), false);
    return lua_isstring(worker.lua, -1) ? arena_text(scene->arena, lua_tostring(worker.lua, -1))
                                        : NULL;
}

/* A player must not be able to call a test as if it were an effect. */
static bool run_effect(struct scene *scene, struct thing *self, size_t module)
{
    if (strncmp(scene->task->verb, "can_", strlen("can_")) == 0)
        return false;
    run_module(self, module, scene->task->verb, true);
    return lua_toboolean(worker.lua, -1);
}

static void answer(struct arena *arena, struct span bytes)
{
    struct area_task task;
    if (!area_unpack_task(arena, bytes, &task))
        confine_exit();
    struct scene scene;
    scene_open(&scene, arena, &task);
    world_api_begin(worker.lua, &scene);
    worker.calls = worker.printed_lines = 0;
    for (size_t i = 0; i < task.modules.count && !task.verb[0]; i++)
        run_module(NULL, i, "", false);
    decide(&scene, &(struct behaviour_runner){run_test, run_effect});
    message_start(&worker.out);
    buffer_add(&worker.out, &(struct worker_answer){0}, sizeof(struct worker_answer));
    area_pack_verdict(&worker.out, &scene.verdict);
    confine_send(&worker.out);
    running.scene = NULL;
}

int main(void)
{
    confine_process(RUNTIME_PROCESS_BYTES, runtime_on_cpu_tick);
    buffer_reserve(&worker.out, 2 * sizeof(struct worker_answer));
    worker.lua = runtime_open(&(struct runtime_host){report_failure, print_line});
    struct buffer in = {0};
    for (struct arena arena = {0};; arena_reset(&arena, KEPT_BYTES))
        answer(&arena, confine_receive(&in));
}

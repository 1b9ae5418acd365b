#include "sandbox/worker/runtime.h"

#include "base/random.h"
#include "sandbox/worker/confine.h"
#include "sandbox/worker/library.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define CHUNK_NAME "code"

enum {
    HOOK_INTERVAL = 200, /* instructions */
    DEPTH_CHECK_INTERVAL = 20 * HOOK_INTERVAL,
    MAX_CALL_DEPTH = 1000,
    LONG_STRING_BYTES = 256,
    STRING_BYTES_PER_INSTRUCTION = 64,
};

/* It precedes each block that Lua allocates. Lua needs no wider alignment. */
struct block_head {
    uint64_t serial;
};

struct runtime {
    struct runtime_host host;
    lua_State *thread; /* a coroutine, since its stack outlasts an error and then shows the line */
    size_t heap_bytes;
    uint64_t serial;
    struct random random;
    int64_t used;
    int64_t next_depth_check;
    volatile sig_atomic_t cpu_ticks;
    volatile sig_atomic_t slice_deadline; /* in those ticks, or 0 between slices */
};

static struct runtime runtime;

/* Lua takes the time as a seed for table.sort, and the worker is linked with these in its place.
 * NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
clock_t __wrap_clock(void);
time_t __wrap_time(const time_t *result);

clock_t __wrap_clock(void)
{
    return 0;
}

time_t __wrap_time(const time_t *result UNUSED)
{
    return 0;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static uint16_t current_line(lua_State *lua)
{
    lua_Debug call;
    for (int level = 0; lua && level < 8 && lua_getstack(lua, level, &call); level++)
        if (lua_getinfo(lua, "l", &call) && call.currentline > 0)
            return (uint16_t)MIN(call.currentline, UINT16_MAX);
    return 0;
}

static _Noreturn void report(const struct failure *failure)
{
    runtime.slice_deadline = 0;
    runtime.host.fail(failure);
    abort();
}

_Noreturn void runtime_fail(lua_State *lua, enum failure_kind kind, const char *format, ...)
{
    struct failure failure = {kind, .line = current_line(lua)};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure.reason, sizeof failure.reason, format, arguments);
    va_end(arguments);
    report(&failure);
}

/* The line is read from a state that was interrupted. At worst that crashes a worker which is about
 * to end anyway. */
void runtime_on_cpu_tick(int signal UNUSED)
{
    runtime.cpu_ticks = runtime.cpu_ticks + 1;
    if (runtime.slice_deadline && runtime.cpu_ticks >= runtime.slice_deadline)
        report(&(struct failure){FAILURE_TIMEOUT, true, current_line(runtime.thread),
                                 "it took too long in a library function, such as a slow pattern"});
}

int64_t runtime_cpu_time(void)
{
    return (int64_t)runtime.cpu_ticks * CPU_TICK;
}

static void charge(lua_State *lua, int64_t instructions)
{
    runtime.used += MIN(instructions, SLICE_INSTRUCTIONS + 1);
    if (runtime.used > SLICE_INSTRUCTIONS && runtime.slice_deadline)
        runtime_fail(lua, FAILURE_TIMEOUT, "it ran for more than %d instructions in one call",
                     SLICE_INSTRUCTIONS);
}

void runtime_charge(int64_t instructions)
{
    charge(runtime.thread, instructions);
}

static void count_instructions(lua_State *lua, lua_Debug *event UNUSED)
{
    charge(lua, HOOK_INTERVAL);
    if (runtime.used < runtime.next_depth_check)
        return;
    runtime.next_depth_check = runtime.used + DEPTH_CHECK_INTERVAL;
    if (lua_getstack(lua, MAX_CALL_DEPTH, &(lua_Debug){0}))
        runtime_fail(lua, FAILURE_ERROR, "its calls are nested more than %d deep", MAX_CALL_DEPTH);
}

/* For a new block, `old_size` is the type of the object. */
static void *allocate(void *context UNUSED, void *block, size_t old_size, size_t size)
{
    struct block_head *head = block ? (struct block_head *)block - 1 : NULL;
    const size_t type = block ? LUA_TNIL : old_size;
    const size_t others = runtime.heap_bytes - (block ? old_size : 0);
    if (!size) {
        runtime.heap_bytes = others;
        free(head);
        return NULL;
    }
    if (size > RUNTIME_HEAP_BYTES - others)
        return NULL;
    /* A new coroutine counts from zero, and may end before its first hook. */
    if (type == LUA_TTHREAD)
        runtime_charge(HOOK_INTERVAL);
    if (type == LUA_TSTRING && size > LONG_STRING_BYTES)
        runtime_charge((int64_t)size / STRING_BYTES_PER_INSTRUCTION);
    head = realloc(head, sizeof *head + size);
    if (!head)
        return NULL;
    runtime.heap_bytes = others + size;
    if (type == LUA_TTABLE || type == LUA_TFUNCTION || type == LUA_TTHREAD)
        head->serial = ++runtime.serial;
    return head + 1;
}

uint64_t runtime_serial(lua_State *lua, int index)
{
    const lua_CFunction function = lua_tocfunction(lua, index);
    /* A C function without upvalues is not allocated, but has a fixed place in the program. */
    if (function && !lua_getupvalue(lua, index, 1))
        return (uintptr_t)function - (uintptr_t)lua_error;
    if (function)
        lua_pop(lua, 1);
    const void *block = lua_isthread(lua, index) ? lua_getextraspace(lua_tothread(lua, index))
                                                 : lua_topointer(lua, index);
    return ((const struct block_head *)block - 1)->serial;
}

/* Reports the error that is on top of the stack. Lua's own start with "code:LINE: ". */
static _Noreturn void fail_with_error(lua_State *lua)
{
    struct failure failure = {FAILURE_ERROR, .line = current_line(lua)};
    struct span reason =
        span_of(lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1)
                                                 : "it raised an error that is no text");
    int64_t line;
    while (span_skip(&reason, CHUNK_NAME ":") && span_take_digits(&reason, &line) &&
           span_skip(&reason, ": "))
        failure.line = (uint16_t)MIN(line, UINT16_MAX);
    snprintf(failure.reason, sizeof failure.reason, "%.*s", SPAN_ARGUMENTS(reason));
    report(&failure);
}

static int panic(lua_State *lua)
{
    fail_with_error(lua);
}

lua_State *runtime_open(const struct runtime_host *host)
{
    runtime = (struct runtime){*host};
    lua_State *lua = lua_newstate(allocate, NULL);
    lua_atpanic(lua, panic);
    library_open(lua);
    runtime.thread = lua_newthread(lua);
    return runtime.thread;
}

static void start_slice(void)
{
    runtime.used = 0;
    runtime.next_depth_check = DEPTH_CHECK_INTERVAL;
    runtime.slice_deadline = runtime.cpu_ticks + SLICE_CPU / CPU_TICK + 1;
}

void runtime_load(struct span code)
{
    lua_State *lua = runtime.thread;
    if (code.length && code.data[0] == LUA_SIGNATURE[0])
        report(&(struct failure){FAILURE_VIOLATION, false, 1,
                                 "it is compiled, and must be Lua's source text"});
    start_slice();
    if (luaL_loadbufferx(lua, code.data, code.length, "=" CHUNK_NAME, "t") != LUA_OK)
        fail_with_error(lua);
    runtime.slice_deadline = 0;
    library_push_globals(lua);
    lua_setupvalue(lua, -2, 1);
}

int64_t runtime_run(int argument_count, uint64_t seed)
{
    lua_State *lua = runtime.thread;
    runtime_seed(seed);
    start_slice();
    /* This also starts the hook's count afresh. */
    if (!runtime.host.is_unmetered)
        lua_sethook(lua, count_instructions, LUA_MASKCOUNT, HOOK_INTERVAL);
    const int place = lua_gettop(lua) - argument_count;
    const int status = lua_resume(lua, NULL, argument_count, &(int){0});
    if (status == LUA_YIELD)
        runtime_fail(lua, FAILURE_ERROR, "it yielded outside a coroutine");
    if (status != LUA_OK)
        fail_with_error(lua);
    runtime.slice_deadline = 0;
    lua_settop(lua, place);
    return runtime.used + HOOK_INTERVAL;
}

uint64_t runtime_random(void)
{
    return random_next(&runtime.random);
}

void runtime_seed(uint64_t seed)
{
    runtime.random.state = seed;
}

void runtime_print(struct span line)
{
    runtime.host.print(line);
}

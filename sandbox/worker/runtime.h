/* The one Lua state of a worker, in which a stranger's code runs in *slices*.
 *
 * A slice has a fixed number of instructions, so its result does not depend on the machine or its
 * load. Most library functions are charged for their work in the same unit. Lua has no hook inside
 * a pattern match, or inside one instruction that compares long strings, so the CPU time is a
 * second, much wider limit.
 *
 * A failure never returns to the code. It is reported, and the process ends. So neither pcall, a
 * coroutine, a message handler nor __close can outlast it. The state is static, since a signal
 * handler needs it. */
#pragma once

#include "base/text/span.h"
#include "sandbox/failure.h"

#include <lauxlib.h>
#include <lua.h>

enum {
    SLICE_INSTRUCTIONS = 500000,
    SLICE_CPU = 100, /* milliseconds */
    RUNTIME_HEAP_BYTES = 16 * 1024 * 1024,
    RUNTIME_PROCESS_BYTES = 4 * RUNTIME_HEAP_BYTES,
};

struct runtime_host {
    /* Must not return. It may be called from a signal handler, so it must not allocate. */
    void (*fail)(const struct failure *failure);
    void (*print)(struct span line);
    bool is_unmetered; /* counts no instructions: a benchmark's reference */
};

/* Returns the Lua thread on which the host keeps its values, and runs slices. */
lua_State *runtime_open(const struct runtime_host *host);

/* Compiles text as a function with globals of its own, and pushes it. */
void runtime_load(struct span code);

/* Calls the function that is below its arguments on the stack, as one slice, and leaves its first
 * result in its place. `seed` starts math.random. Returns the instructions that it has used. */
int64_t runtime_run(int argument_count, uint64_t seed);

/* Counts work that a C function does for the running slice. */
void runtime_charge(int64_t instructions);

/* `lua` is the thread whose line is reported, or NULL for none. */
PRINTF_LIKE(3)
_Noreturn void runtime_fail(lua_State *lua, enum failure_kind kind, const char *format, ...);

/* The handler for confine_process(), and the milliseconds that it has counted. */
void runtime_on_cpu_tick(int signal);
int64_t runtime_cpu_time(void);

/* For the libraries. */

uint64_t runtime_random(void);
void runtime_seed(uint64_t seed);
void runtime_print(struct span line);
/* Tables, functions and coroutines are numbered as they are made. That takes the place of their
 * addresses, which differ from run to run. */
uint64_t runtime_serial(lua_State *lua, int index);

/* What an area server does: it turns tasks into verdicts (formats/area/area.h).
 *
 * A command in which no behaviour takes part is decided here. Any other goes to muster-worker,
 * which runs Lua in the sandbox (sandbox/process.h). A failure ends the worker, and the next task
 * starts a new one. Modules are loaded anew for each command, so they can keep nothing outside the
 * world.
 *
 * Only the thread that first uses a decider may use it. A zeroed one is ready. */
#pragma once

#include "base/problem.h"
#include "formats/area/area.h"

struct decider {
    struct sandbox *sandbox;
    struct arena arena;
};

/* Appends the packed verdict. Fails only for a task that is damaged, or of another protocol. */
struct problem decider_answer(struct decider *decider, struct span task, struct buffer *verdict);
void decider_free(struct decider *decider);

/* Loads a module in a worker of its own. The problem of one that fails names the line. */
struct problem decider_check_module(const char *source);

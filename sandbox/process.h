/* The sandbox runs strangers' Lua code in a worker process. This is the side that starts the worker
 * and talks to it, and worker/ is the other side.
 *
 * There are three barriers. The code gets only harmless libraries, and its instructions and memory
 * are counted (worker/runtime.h). The kernel ends a worker that asks for anything but memory and
 * its socket (worker/confine.h). And this side trusts nothing: it bounds the size of an answer and
 * the CPU time until it comes, and the caller checks its content.
 *
 * No limit is in wall time, so a busy or suspended machine ends no worker. Only the thread that
 * started a worker may use it, and the worker ends with that thread. */
#pragma once

#include "base/problem.h"
#include "sandbox/failure.h"
#include "sandbox/message.h"

struct sandbox;

struct problem sandbox_start(const char *program, struct sandbox **sandbox);
/* Kills the worker. Accepts NULL. */
void sandbox_stop(struct sandbox *sandbox);

/* Returns the empty buffer for the next message, which sandbox_send() starts on its way. Several
 * workers can then work at once. Each message gets one answer. */
struct buffer *sandbox_message(struct sandbox *sandbox);
void sandbox_send(struct sandbox *sandbox);

/* Waits for the answer, which is valid until the next call. If none comes within `cpu_limit`
 * milliseconds of the worker's CPU time, returns false, and the worker must be stopped. `failure`
 * then says why, and is FAILURE_NONE if something else on the machine has killed it. */
bool sandbox_receive(struct sandbox *sandbox, int64_t cpu_limit, struct span *answer,
                     struct failure *failure);

/* Returns the worker's CPU time for its last message, in microseconds. */
int64_t sandbox_cpu_used(const struct sandbox *sandbox);

/* Makes a failure that a worker has sent safe to use and to show. */
void sandbox_clean_failure(struct failure *failure);
/* Replaces invalid UTF-8, control characters and overrides of direction in a worker's text. */
void sandbox_clean_text(char *text, size_t length);

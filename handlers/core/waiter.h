/* Lets an operation that calls call_await() run on a worker, which then waits for the completion.
 */
#pragma once

#include "handlers/core/operation.h"

/* Runs the call's operation, and returns its result, or that of the work which it awaits. Not for a
 * network thread. */
struct problem waiter_run(struct call *call);

/* For call_await(): returns the completion that waiter_run() will wait for. */
struct completion *waiter_arm(struct waiter *waiter);

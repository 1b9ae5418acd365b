/* Runs operations so that each change by an admin, a publisher or a builder is in the audit log. */
#pragma once

#include "handlers/core/operation.h"

/* Returns whether the call is logged. The log waits for the disk, so the dispatcher
 * runs such an operation on a worker, whatever its `on_worker` says. */
bool audited_covers(const struct call *call);

/* Runs the call's operation, and logs it if it is covered. `values` is what was sent, or NULL to
 * take that from the request's path and body. Only for a worker. */
struct problem audited_run(struct call *call, const struct node *values);

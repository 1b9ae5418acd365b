/* Runs operations so that each change by an admin or a publisher is in the audit log. */
#pragma once

#include "handlers/core/operation.h"

/* In place of the operation's `run`, on a worker. `values` is what was sent, or NULL to take that
 * from the request's path and body. */
struct problem audited_run(struct call *call, const struct node *values);

/* Deleting old rows in short steps, for a periodic task. */
#pragma once

#include "server/store/store.h"

/* Deletes a bounded number of rows that are old as of `wall`, which is store_retention_wall().
 * Returns whether more are left. */
typedef bool cleanup_step(void *context, struct transaction *transaction, int64_t wall);

/* Runs one step in a transaction of its own, if the steady time `*due` has come. Returns whether
 * another step is due at once. If not, or if the commit failed, sets `*due` to `interval` from now.
 */
bool cleanup_if_due(struct store *store, struct instant now, int64_t *due, int64_t interval,
                    cleanup_step *step, void *context);

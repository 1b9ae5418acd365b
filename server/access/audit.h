/* The record of what admins and publishers do, kept for 400 days. Both calls wait for the disk. */
#pragma once

#include "db/audit.h"
#include "server/store/store.h"

/* Before the action, which must not happen if this fails. Sets the row's id and time. */
struct problem audit_begin(struct store *store, struct audit_row *row);

/* After it. Returns the outcome that it was given. */
struct problem audit_end(struct store *store, struct audit_row *row, struct problem outcome);

/* Returns up to `max` entries, newest first, with ids below `before`, or with 0 from the newest. */
struct audit_rows audit_list(struct db *reader, struct arena *arena, int64_t before, int64_t max);

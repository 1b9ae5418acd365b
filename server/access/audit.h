/* The audit log: what admins and publishers did, kept for 400 days.
 *
 * An entry is written before its action, and its outcome afterwards, so no action goes unrecorded
 * even if the server stops in between. audit_begin() and audit_end() wait for the disk, so neither
 * is for a network thread or the store's thread. */
#pragma once

#include "db/audit.h"
#include "server/store/store.h"

/* Writes the entry, and sets the row's id and time. If this fails, the action must not happen. */
struct problem audit_begin(struct store *store, struct audit_row *row);

/* Records how the action ended, with the row's summary, and returns `outcome` unchanged. */
struct problem audit_end(struct store *store, struct audit_row *row, struct problem outcome);

/* Returns up to `max` entries, newest first, with ids below `before`, or with 0 from the newest. */
struct audit_rows audit_list(struct db *reader, struct arena *arena, int64_t before, int64_t max);

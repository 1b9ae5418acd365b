/* Detects jumps of the wall clock, while the server runs or between two runs, by comparing it with
 * the steady clock. It logs them, and keeps a forward jump from making data look old enough to
 * delete. Private to server/store/, and only for the store's thread. */
#pragma once

#include "base/log.h"
#include "db/clock.h"

struct clock_guard {
    const struct log *log;
    struct clock_row row;
    int64_t jump_seen_at; /* on the steady clock, or -1 if no jump awaits confirmation */
    int64_t save_due;
};

/* Both make their own transactions. */
struct problem clock_guard_start(struct clock_guard *guard, struct db *db, const struct log *log);
void clock_guard_tick(struct clock_guard *guard, struct db *db, struct instant now, bool last);

/* See store_retention_wall(). */
int64_t clock_guard_wall(const struct clock_guard *guard, struct instant now, int64_t grace);

/* Notices when the wall clock jumps, while the server runs or between two runs, and says so in the
 * log. For the files of server/store/ alone, on the store's thread. */
#pragma once

#include "base/log.h"
#include "db/clock.h"

struct clock_guard {
    const struct log *log;
    struct clock_row row;
    int64_t unsettled_since; /* steady: when a jump was first seen; or -1 */
    int64_t save_due;
};

/* Both make their own transactions. */
struct problem clock_guard_start(struct clock_guard *keeper, struct db *db, const struct log *log);
void clock_guard_tick(struct clock_guard *keeper, struct db *db, struct instant now, bool last);

/* See store_retention_wall(). */
int64_t clock_guard_wall(const struct clock_guard *keeper, struct instant now, int64_t grace);

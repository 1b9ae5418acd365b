#include "server/store/clock_guard.h"

#include "base/os/file.h"
#include "base/text/timestamp.h"
#include "server/store/store.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MIN_JUMP MINUTE
/* After a reboot, only the wall clock tells how long the server was down. A longer downtime than
 * this is treated as a jump of the clock. */
#define MAX_TRUSTED_DOWNTIME DAY

/* Returns how much further the wall clock has moved than the steady clock, or 0 if that is little.
 */
static int64_t jump_since(struct instant seen, struct instant now)
{
    const int64_t jump = (now.wall - seen.wall) - (now.steady - seen.steady);
    return llabs(jump) < MIN_JUMP ? 0 : jump;
}

/* Returns the sum of the forward jumps that retention must still ignore, with this one. */
static int64_t unconfirmed_after(const struct clock_row *row, int64_t jump)
{
    const int64_t lead = (row->doubted_for < CLOCK_JUMP_GRACE ? row->lead : 0) + jump;
    return lead < MIN_JUMP ? 0 : lead;
}

static void record_jump(struct clock_guard *guard, const char *what, int64_t jump, int64_t wall)
{
    guard->row.lead = unconfirmed_after(&guard->row, jump);
    guard->row.doubted_for = jump > 0 ? 0 : guard->row.doubted_for;
    char from[TIMESTAMP_SIZE];
    char to[TIMESTAMP_SIZE];
    timestamp_format(wall - jump, from);
    timestamp_format(wall, to);
    if (jump > 0)
        log_write(guard->log, LOG_WARNING,
                  "%s from %s to %s. If the new time is wrong, correct it: for %" PRId64
                  " days, nothing is deleted because of it",
                  what, from, to, CLOCK_JUMP_GRACE / DAY);
    else
        log_write(guard->log, LOG_WARNING, "the clock jumped back from %s to %s", from, to);
}

/* Steady times of two runs can be compared only if both runs had the same boot id. */
static void read_boot_id(const struct clock *clock, struct clock_row *row)
{
    struct arena arena = {0};
    struct span id;
    row->boot[0] = '\0';
    if (clock == &system_clock &&
        !file_read(&arena, "/proc/sys/kernel/random/boot_id", sizeof row->boot, &id).code)
        span_copy(span_trim(id), row->boot, sizeof row->boot);
    arena_free(&arena);
}

static void check_downtime(struct clock_guard *guard, const struct clock_row *before,
                           struct instant now)
{
    const bool same_boot = before->boot[0] && strcmp(before->boot, guard->row.boot) == 0 &&
                           now.steady >= before->seen.steady;
    const int64_t gap = now.wall - before->seen.wall;
    if (same_boot && jump_since(before->seen, now))
        record_jump(guard, "the clock jumped forward", jump_since(before->seen, now), now.wall);
    else if (!same_boot && (gap > MAX_TRUSTED_DOWNTIME || gap <= -MIN_JUMP))
        record_jump(guard, "the server was down, or the clock jumped forward,", gap, now.wall);
}

struct problem clock_guard_start(struct clock_guard *guard, struct db *db, const struct log *log)
{
    const struct instant now = clock_now(log->clock);
    struct clock_row before = {0};
    db_begin(db);
    const bool ran_before = db_clock_find(db, &before);
    TRY(db_commit(db));
    *guard = (struct clock_guard){.log = log, .row = before, .jump_seen_at = -1};
    guard->row.seen = now;
    read_boot_id(log->clock, &guard->row);
    if (ran_before)
        check_downtime(guard, &before, now);
    return NO_PROBLEM;
}

/* The two clocks are not read at one instant, so a jump counts once it has lasted for a second. */
static bool awaits_confirmation(struct clock_guard *guard, int64_t jump, struct instant now)
{
    if (!jump)
        guard->jump_seen_at = -1;
    else if (guard->jump_seen_at < 0)
        guard->jump_seen_at = now.steady;
    return jump && now.steady - guard->jump_seen_at < SECOND;
}

void clock_guard_tick(struct clock_guard *guard, struct db *db, struct instant now, bool last)
{
    const int64_t jump = jump_since(guard->row.seen, now);
    if (awaits_confirmation(guard, jump, now) && !last)
        return;
    guard->row.doubted_for += now.steady - guard->row.seen.steady;
    guard->row.seen = now;
    guard->jump_seen_at = -1;
    if (jump)
        record_jump(guard, "the clock jumped forward", jump, now.wall);
    if (!jump && !last && now.steady < guard->save_due)
        return;
    /* This is not a job: no memory depends on the row, and a failure to save it should not mark
     * the server as unhealthy. */
    db_begin(db);
    db_clock_save(db, &guard->row);
    guard->save_due = now.steady + (db_commit(db).code ? MINUTE : HOUR);
}

int64_t clock_guard_wall(const struct clock_guard *guard, struct instant now, int64_t grace)
{
    const int64_t jump = jump_since(guard->row.seen, now);
    return now.wall -
           (jump > 0 || guard->row.doubted_for < grace ? unconfirmed_after(&guard->row, jump) : 0);
}

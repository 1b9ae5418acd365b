#include "server/store/clock_guard.h"

#include "base/os/file.h"
#include "base/text/timestamp.h"
#include "server/store/store.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define SMALLEST_JUMP MINUTE
/* Where only the wall clock can say how long the server was down, it is believed up to this. */
#define LONGEST_BELIEVED_STOP DAY

/* How far the wall clock has moved by itself. */
static int64_t jump_since(struct instant seen, struct instant now)
{
    const int64_t jump = (now.wall - seen.wall) - (now.steady - seen.steady);
    return llabs(jump) < SMALLEST_JUMP ? 0 : jump;
}

static int64_t lead_after(const struct clock_row *row, int64_t jump)
{
    const int64_t lead = (row->doubted_for < CLOCK_JUMP_GRACE ? row->lead : 0) + jump;
    return lead < SMALLEST_JUMP ? 0 : lead;
}

static void note_jump(struct clock_guard *keeper, const char *what, int64_t jump, int64_t wall)
{
    keeper->row.lead = lead_after(&keeper->row, jump);
    keeper->row.doubted_for = jump > 0 ? 0 : keeper->row.doubted_for;
    char from[TIMESTAMP_SIZE];
    char to[TIMESTAMP_SIZE];
    timestamp_format(wall - jump, from);
    timestamp_format(wall, to);
    if (jump > 0)
        log_write(keeper->log, LOG_WARNING,
                  "%s from %s to %s. If the new time is wrong, correct it: for %" PRId64
                  " days, nothing is deleted because of it",
                  what, from, to, CLOCK_JUMP_GRACE / DAY);
    else
        log_write(keeper->log, LOG_WARNING, "the clock jumped back from %s to %s", from, to);
}

/* The steady clock of an earlier run is ours if the machine has not been started since. */
static void read_boot(const struct clock *clock, struct clock_row *row)
{
    struct arena arena = {0};
    struct span id;
    row->boot[0] = '\0';
    if (clock == &system_clock &&
        !file_read(&arena, "/proc/sys/kernel/random/boot_id", sizeof row->boot, &id).code)
        span_copy(span_trim(id), row->boot, sizeof row->boot);
    arena_free(&arena);
}

static void judge_stop(struct clock_guard *keeper, const struct clock_row *before,
                       struct instant now)
{
    const bool same_boot = before->boot[0] && strcmp(before->boot, keeper->row.boot) == 0 &&
                           now.steady >= before->seen.steady;
    const int64_t gap = now.wall - before->seen.wall;
    if (same_boot && jump_since(before->seen, now))
        note_jump(keeper, "the clock jumped forward", jump_since(before->seen, now), now.wall);
    else if (!same_boot && (gap > LONGEST_BELIEVED_STOP || gap <= -SMALLEST_JUMP))
        note_jump(keeper, "the server was down, or the clock jumped forward,", gap, now.wall);
}

struct problem clock_guard_start(struct clock_guard *keeper, struct db *db, const struct log *log)
{
    const struct instant now = clock_now(log->clock);
    struct clock_row before = {0};
    db_begin(db);
    const bool ran_before = db_clock_find(db, &before);
    TRY(db_commit(db));
    *keeper = (struct clock_guard){.log = log, .row = before, .unsettled_since = -1};
    keeper->row.seen = now;
    read_boot(log->clock, &keeper->row);
    if (ran_before)
        judge_stop(keeper, &before, now);
    return NO_PROBLEM;
}

/* The two clocks are not read at one instant, so a jump counts once it has lasted for a second. */
static bool is_unsettled(struct clock_guard *keeper, int64_t jump, struct instant now)
{
    if (!jump)
        keeper->unsettled_since = -1;
    else if (keeper->unsettled_since < 0)
        keeper->unsettled_since = now.steady;
    return jump && now.steady - keeper->unsettled_since < SECOND;
}

void clock_guard_tick(struct clock_guard *keeper, struct db *db, struct instant now, bool last)
{
    const int64_t jump = jump_since(keeper->row.seen, now);
    if (is_unsettled(keeper, jump, now) && !last)
        return;
    keeper->row.doubted_for += now.steady - keeper->row.seen.steady;
    keeper->row.seen = now;
    keeper->unsettled_since = -1;
    if (jump)
        note_jump(keeper, "the clock jumped forward", jump, now.wall);
    if (!jump && !last && now.steady < keeper->save_due)
        return;
    /* Past the store, since no cache depends on this row, and a failure can wait. */
    db_begin(db);
    db_clock_save(db, &keeper->row);
    keeper->save_due = now.steady + (db_commit(db).code ? MINUTE : HOUR);
}

int64_t clock_guard_wall(const struct clock_guard *keeper, struct instant now, int64_t grace)
{
    const int64_t jump = jump_since(keeper->row.seen, now);
    return now.wall -
           (jump > 0 || keeper->row.doubted_for < grace ? lead_after(&keeper->row, jump) : 0);
}

/* Keeps the history bounded. Each step is one short transaction. */
#include "db/samples.h"
#include "server/history/points.h"
#include "server/history/state.h"
#include "server/store/cleanup.h"

/* A sample can be recomputed for as long as the other samples of its hour are certain to be kept.
 */
#define RECOMPUTABLE_FOR (13 * DAY)

/* Deleting a series takes time in proportion to how long it lasted. */
#define TIME_PER_STEP (365 * DAY)

enum {
    BLOCKS_PER_STEP = 1000,
    SERIES_PER_STEP = 200,
};

static bool drop_old(void *context, struct transaction *transaction, int64_t wall)
{
    (void)context;
    db_samples_drop_before(transaction->db, wall - RECOMPUTABLE_FOR);
    const bool more = points_drop_old(transaction->db, wall, BLOCKS_PER_STEP);
    if (db_changed(transaction->db))
        transaction_add_change(transaction, CHANGE_HISTORY);
    return more;
}

/* Deletes as many of the series as one step has time for, or until the history is down to
 * `enough_bytes`. */
static void delete_series(struct transaction *transaction, const struct series_rows *rows,
                          int64_t enough_bytes)
{
    struct db *db = transaction->db;
    int64_t time_deleted = 0;
    for (size_t i = 0;
         i < rows->count && time_deleted < TIME_PER_STEP && db_history_bytes(db) > enough_bytes;
         i++) {
        time_deleted += rows->items[i].last_at - rows->items[i].first_at;
        points_delete(db, &rows->items[i]);
        db_names_reconsider(db, rows->items[i].id);
        db_series_delete(db, rows->items[i].id);
    }
    if (rows->count)
        transaction_add_change(transaction, CHANGE_HISTORY);
}

/* census.max_series bounds one sample, but callers could bring new names to each. So of the series
 * that began on one day and have ended, only that many outlast the samples. */
static bool prune(void *context, struct transaction *transaction, int64_t wall)
{
    struct history *history = context;
    const int64_t kept = services_settings(history->services)->census.max_series;
    if (!kept)
        return false;
    struct arena arena = {0};
    const int64_t ended_before = wall - points_kept_for(TIER_SAMPLES);
    const struct series_rows surplus = db_series_surplus(
        transaction->db, &arena, history->pruned_day, ended_before, kept, SERIES_PER_STEP);
    delete_series(transaction, &surplus, INT64_MIN);
    arena_free(&arena);
    if (surplus.count)
        return true;
    const int64_t next = db_series_next_first_day(transaction->db, history->pruned_day);
    history->pruned_day = next * DAY < ended_before ? next : 0;
    return history->pruned_day != 0;
}

/* Deletes whole series while the history is larger than census.history_bytes. Those that many
 * addresses reported go last, so that one address cannot push out the others' history. */
static bool limit_size(void *context, struct transaction *transaction, int64_t wall)
{
    (void)wall;
    const struct history *history = context;
    const int64_t limit = services_settings(history->services)->census.history_bytes;
    if (!limit || db_history_bytes(transaction->db) <= limit)
        return false;
    struct arena arena = {0};
    const struct series_rows rows =
        db_series_least_wanted(transaction->db, &arena, SERIES_PER_STEP);
    delete_series(transaction, &rows, limit);
    arena_free(&arena);
    return rows.count;
}

bool history_run_retention(struct history *history, struct instant now)
{
    struct store *store = history->services->store;
    return cleanup_if_due(store, now, &history->due.prune, 6 * HOUR, prune, history) ||
           cleanup_if_due(store, now, &history->due.drop_old, MINUTE, drop_old, history) ||
           cleanup_if_due(store, now, &history->due.limit_size, MINUTE, limit_size, history);
}

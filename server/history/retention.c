/* Keeps the history bounded. Each step is one short transaction. */
#include "db/samples.h"
#include "server/history/points.h"
#include "server/history/state.h"
#include "server/store/cleanup.h"

/* A sample can be recomputed for as long as the other samples of its hour are certain to be kept.
 */
#define RECOMPUTABLE_FOR (13 * DAY)

enum {
    BLOCKS_PER_STEP = 1000,
    SERIES_PER_STEP = 500,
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

/* census.max_series bounds one sample, but a caller could bring new names to each. So of the series
 * that began on one day and have ended, only that many outlast the samples. */
static bool prune(void *context, struct transaction *transaction, int64_t wall)
{
    const struct history *history = context;
    const int64_t kept = services_settings(history->services)->census.max_series;
    if (!kept)
        return false;
    struct db *db = transaction->db;
    struct arena arena = {0};
    const struct series_rows surplus =
        db_series_surplus(db, &arena, wall - points_kept_for(TIER_SAMPLES), kept, SERIES_PER_STEP);
    for (size_t i = 0; i < surplus.count; i++) {
        points_delete(db, &surplus.items[i]);
        db_names_reconsider(db, surplus.items[i].id);
        db_series_delete(db, surplus.items[i].id);
    }
    arena_free(&arena);
    if (surplus.count)
        transaction_add_change(transaction, CHANGE_HISTORY);
    return surplus.count == SERIES_PER_STEP;
}

bool history_run_retention(struct history *history, struct instant now)
{
    struct store *store = history->services->store;
    return cleanup_if_due(store, now, &history->due.prune, 6 * HOUR, prune, history) ||
           cleanup_if_due(store, now, &history->due.drop_old, MINUTE, drop_old, history);
}

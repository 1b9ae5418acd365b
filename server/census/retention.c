/* What keeps the data folder bounded. Each step is one short transaction, so reports keep flowing
 * while a large backlog is worked off. */
#include "db/samples.h"
#include "server/census/state.h"
#include "server/history/points.h"

enum {
    ROWS_AT_ONCE = 1000,
    SERIES_AT_ONCE = 500,
};

struct cutting {
    int64_t needed_from;
    int64_t too_far_before; /* by census.keep_bytes */
    int64_t too_old_before; /* by census.keep_reports */
    int64_t cut;            /* the position from which all is kept */
    int64_t cut_at;
    int64_t rows;
};

static bool find_cut(void *context, const struct report_row *row)
{
    struct cutting *cutting = context;
    if (row->position >= cutting->needed_from ||
        (row->position >= cutting->too_far_before && row->at >= cutting->too_old_before))
        return false;
    cutting->cut = row->position + 1;
    cutting->cut_at = row->at;
    return ++cutting->rows < ROWS_AT_ONCE;
}

/* Reports that still count, or are in no sample yet, outlast both limits. */
static bool drop_reports(const struct census *census, struct db *db, int64_t needed_from,
                         int64_t wall)
{
    const int64_t bytes = census->services->settings->census.keep_bytes;
    const int64_t time = census->services->settings->census.keep_reports;
    struct cutting cutting = {.needed_from = needed_from,
                              .too_far_before = bytes ? census->end - bytes : 0,
                              .too_old_before = time ? wall - time : INT64_MIN};
    db_reports_each(db, 0, find_cut, &cutting);
    if (cutting.rows)
        db_reports_drop_before(db, cutting.cut, cutting.cut_at);
    return cutting.rows == ROWS_AT_ONCE;
}

static bool retire(struct census *census, int64_t wall)
{
    struct reporters *reporters = &census->reporters;
    struct db *db = store_begin(census->services->store);
    size_t saved = 0;
    struct link *link = reporters->retiring.first;
    for (; link && saved < ROWS_AT_ONCE; link = link->next, saved++) {
        const struct reporter *reporter = CONTAINER_OF(link, struct reporter, retiring);
        db_reporters_save(db, reporter->handle, &reporter->state.last);
    }
    struct census_marks marks = census->marks;
    if (!link)
        marks.replay_from =
            MIN(reporters_oldest_position(reporters, census->end), marks.unsampled_from);
    db_reports_set_marks(db, &marks);
    const bool more = drop_reports(census, db, marks.replay_from, wall) || link;
    if (store_commit(census->services->store).code)
        return false;

    census->marks = marks;
    while (saved--)
        reporters_delete(reporters,
                         CONTAINER_OF(reporters->retiring.first, struct reporter, retiring));
    return more;
}

static bool sweep(struct census *census, int64_t wall)
{
    struct db *db = store_begin(census->services->store);
    struct report_row oldest;
    const int64_t oldest_kept = db_reports_first(db, 0, &oldest) ? oldest.position : census->end;
    db_samples_drop_before(db, wall - RECOMPUTABLE_FOR);
    bool more = points_drop_old(db, wall, ROWS_AT_ONCE);
    more |= db_reporters_forget(db, wall - FORGET_AFTER, ROWS_AT_ONCE) == ROWS_AT_ONCE;
    more |= db_names_forget(db, oldest_kept, ROWS_AT_ONCE) == ROWS_AT_ONCE;
    return !store_commit(census->services->store).code && more;
}

/* census.max_series bounds one sample, but a caller could bring new names to each. So of the series
 * that began on one day and have ended, only that many outlast the samples. */
static bool prune(struct census *census, int64_t wall)
{
    const int64_t kept = census->services->settings->census.max_series;
    if (!kept)
        return false;
    struct db *db = store_begin(census->services->store);
    struct arena arena = {0};
    const struct series_rows surplus =
        db_series_surplus(db, &arena, wall - points_kept_for(TIER_SAMPLES), kept, SERIES_AT_ONCE);
    for (size_t i = 0; i < surplus.count; i++) {
        points_delete(db, &surplus.items[i]);
        db_names_reconsider(db, surplus.items[i].id);
        db_series_delete(db, surplus.items[i].id);
    }
    arena_free(&arena);
    return !store_commit(census->services->store).code && surplus.count == SERIES_AT_ONCE;
}

static bool run_if_due(struct census *census, struct instant now, int64_t *due, int64_t every,
                       bool (*step)(struct census *census, int64_t wall))
{
    if (now.steady < *due)
        return false;
    const bool more =
        step(census, store_retention_wall(census->services->store, now, CLOCK_JUMP_GRACE));
    if (!more)
        *due = now.steady + every;
    return more;
}

bool census_retain(struct census *census, struct instant now)
{
    return run_if_due(census, now, &census->due.retire, SECOND, retire) ||
           run_if_due(census, now, &census->due.prune, 6 * HOUR, prune) ||
           run_if_due(census, now, &census->due.sweep, MINUTE, sweep);
}

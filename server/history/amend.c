#include "server/history/amend.h"

#include "base/clock.h"
#include "db/names.h"
#include "db/samples.h"

#include <stdlib.h>

struct amended_series {
    struct series_key key;
    struct series_row row; /* its id is 0 until it is looked up */
    struct figures figures;
    int64_t priority;
};

/* One series and the period that is changed in it. */
struct series_period {
    const struct amendment *amendment;
    struct series_row *row;
    int64_t at;
    int64_t step;
};

static struct amended_series *amended_for(struct amendment *amendment, const struct series_key *key)
{
    const uint64_t hash = secret_hash(amendment->secret, key, sizeof *key);
    struct amended_series *amended = table_pointer(&amendment->series, hash);
    if (!amended) {
        amended = arena_alloc(&amendment->arena, 1, sizeof *amended);
        amended->key = *key;
        table_set_pointer(&amendment->series, hash, amended);
    }
    return amended;
}

void amend_add(struct amendment *amendment, const struct sampled_series *series)
{
    struct amended_series *amended = amended_for(amendment, &series->key);
    points_merge(&amended->figures, &series->figures, amendment->counters->count);
    amended->priority = MAX(amended->priority, series->priority);
}

static int64_t step_of(const struct series_period *period, enum tier tier)
{
    return tier == TIER_SAMPLES ? period->step : tier == TIER_HOURS ? HOUR : DAY;
}

static struct figures read_sum(const struct series_period *period, enum tier tier, int64_t from,
                               int64_t width)
{
    struct figures sum = {0};
    points_read(period->amendment->db, period->amendment->counters, period->row,
                &(struct buckets){tier, from, width, 1, &sum});
    return sum;
}

static void replace_points(const struct series_period *period, struct figures figures)
{
    for (enum tier tier = 0; tier < TIERS; tier++) {
        const int64_t step = step_of(period, tier);
        if (tier != TIER_SAMPLES)
            figures = read_sum(period, tier - 1, clock_floor(period->at, step), step);
        points_set(period->amendment->db, period->amendment->counters,
                   &(struct point_key){tier, step, period->at, period->row->id}, &figures);
    }
}

enum moment {
    MOMENT_FIRST,
    MOMENT_LAST,
    MOMENT_LAST_ALIVE,
    MOMENT_PEAK,
};

/* Whether a point fits the moment better than `best`, which is an earlier point or NULL. */
static bool is_better(enum moment moment, const struct figures *point, const struct figures *best)
{
    if (!point->samples || (moment == MOMENT_LAST_ALIVE && !point->max))
        return false;
    return !best || (moment == MOMENT_PEAK ? point->max > best->max : moment != MOMENT_FIRST);
}

/* Finds the day, then the hour in it, then the sample, as far as those are still kept. Returns 0 if
 * the series has no such moment. */
static int64_t find_moment(const struct series_period *period, enum moment moment,
                           int64_t *population)
{
    int64_t found = 0;
    int64_t from = clock_floor(period->row->first_at, DAY);
    int64_t to = period->row->last_at + 1;
    for (int tier = TIER_DAYS; tier >= TIER_SAMPLES; tier--) {
        const int64_t step = step_of(period, (enum tier)tier);
        from = clock_floor(from + step - 1, step);
        const size_t count = (size_t)((to - from + step - 1) / step);
        struct figures *points = memory_alloc(count + 1, sizeof *points);
        points_read(period->amendment->db, period->amendment->counters, period->row,
                    &(struct buckets){(enum tier)tier, from, step, count, points});
        const struct figures *best = NULL;
        for (const struct figures *point = points; point < points + count; point++)
            best = is_better(moment, point, best) ? point : best;
        if (best) {
            found = from += (best - points) * step;
            to = from + step;
            *population = (int64_t)best->max;
        }
        free(points);
        if (!best)
            break;
    }
    return found;
}

/* Corrects the series' first and last times and its peak. Only one that lay in this period needs a
 * search. Returns whether the series has a point left. */
static bool correct_summary(const struct series_period *period, const struct figures *figures)
{
    struct series_row *row = period->row;
    const int64_t at = period->at;
    const int64_t population = (int64_t)figures->max;
    int64_t unused;
    if (population)
        row->alive_at = MAX(row->alive_at, at);
    else if (row->alive_at == at)
        row->alive_at = find_moment(period, MOMENT_LAST_ALIVE, &unused);

    if (figures->samples &&
        (population > row->peak || (population == row->peak && at <= row->peak_at))) {
        row->peak = population;
        row->peak_at = at;
    } else if (row->peak_at == at) {
        row->peak_at = find_moment(period, MOMENT_PEAK, &row->peak);
    }

    if (!figures->samples && row->last_at == at)
        row->last_at = find_moment(period, MOMENT_LAST, &unused);
    if (!figures->samples && row->first_at == at && row->last_at)
        row->first_at = find_moment(period, MOMENT_FIRST, &unused);
    return row->last_at != 0;
}

static void amend_series(struct amendment *amendment, struct amended_series *amended, int64_t at,
                         int64_t step)
{
    struct db *db = amendment->db;
    struct series_row *row = &amended->row;
    if (!row->id) {
        db_series_sampled(db, &amended->key, at, 0, 0, amended->priority);
        *row = db_series_find(db, &amendment->arena, &amended->key);
    }
    const struct series_period period = {amendment, row, at, step};
    const struct figures old = read_sum(&period, TIER_SAMPLES, at, 1);
    if (memcmp(&old, &amended->figures, sizeof old) == 0)
        return;
    row->first_at = MIN(row->first_at, at);
    row->last_at = MAX(row->last_at, at);
    row->weight += (int64_t)amended->figures.peers - (int64_t)old.peers;
    replace_points(&period, amended->figures);
    if (correct_summary(&period, &amended->figures)) {
        db_samples_set_summary(db, row);
    } else {
        db_names_reconsider(db, row->id);
        db_series_delete(db, row->id);
    }
}

void amend_write(struct amendment *amendment, int64_t at, int64_t step)
{
    const struct block_key block = {TIER_SAMPLES, step, clock_floor(at, step * POINTS_PER_BLOCK),
                                    0};
    const struct keyed_series_list stored =
        db_samples_series_in(amendment->db, &amendment->arena, &block);
    for (size_t i = 0; i < stored.count; i++)
        amended_for(amendment, &stored.items[i].key)->row = stored.items[i].row;
    TABLE_EACH (slot, &amendment->series)
        amend_series(amendment, slot->pointer, at, step);
}

void amend_free(struct amendment *amendment)
{
    table_free(&amendment->series);
    arena_free(&amendment->arena);
}

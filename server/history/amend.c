#include "server/history/amend.h"

#include "base/clock.h"
#include "db/names.h"
#include "db/samples.h"

#include <stdlib.h>

struct entry {
    struct series_key key;
    struct series_row row; /* its id is 0 until it is looked up */
    struct figures figures;
};

/* One series and the period that is changed in it. */
struct spot {
    const struct amendment *amendment;
    struct series_row *row;
    int64_t at;
    int64_t step;
};

static struct entry *entry_for(struct amendment *amendment, const struct series_key *key)
{
    const uint64_t hash = secret_hash(amendment->secret, key, sizeof *key);
    struct entry *entry = table_pointer(&amendment->entries, hash);
    if (!entry) {
        entry = arena_alloc(&amendment->arena, 1, sizeof *entry);
        entry->key = *key;
        table_set_pointer(&amendment->entries, hash, entry);
    }
    return entry;
}

void amend_add(struct amendment *amendment, const struct series_key *key,
               const struct figures *figures)
{
    points_merge(&entry_for(amendment, key)->figures, figures, amendment->counters->count);
}

static int64_t step_of(const struct spot *spot, enum tier tier)
{
    return tier == TIER_SAMPLES ? spot->step : tier == TIER_HOURS ? HOUR : DAY;
}

static struct figures read_sum(const struct spot *spot, enum tier tier, int64_t from, int64_t width)
{
    struct figures sum = {0};
    points_read(spot->amendment->db, spot->amendment->counters, spot->row,
                &(struct buckets){tier, from, width, 1, &sum});
    return sum;
}

static void replace_points(const struct spot *spot, struct figures figures)
{
    for (enum tier tier = 0; tier < TIERS; tier++) {
        const int64_t step = step_of(spot, tier);
        if (tier != TIER_SAMPLES)
            figures = read_sum(spot, tier - 1, clock_floor(spot->at, step), step);
        points_set(spot->amendment->db, spot->amendment->counters,
                   &(struct point_key){tier, step, spot->at, spot->row->id}, &figures);
    }
}

enum moment {
    MOMENT_FIRST,
    MOMENT_LAST,
    MOMENT_LAST_ALIVE,
    MOMENT_PEAK,
};

/* Whether a point is better for the moment than the best of those before it, which may be NULL. */
static bool beats(enum moment moment, const struct figures *point, const struct figures *best)
{
    if (!point->samples || (moment == MOMENT_LAST_ALIVE && !point->max))
        return false;
    return !best || (moment == MOMENT_PEAK ? point->max > best->max : moment != MOMENT_FIRST);
}

/* Finds the day, then the hour in it, then the sample, for as far as those are kept. Gives 0 if the
 * series has no such moment. */
static int64_t find(const struct spot *spot, enum moment moment, int64_t *population)
{
    int64_t found = 0;
    int64_t from = clock_floor(spot->row->first_at, DAY);
    int64_t to = spot->row->last_at + 1;
    for (int tier = TIER_DAYS; tier >= TIER_SAMPLES; tier--) {
        const int64_t step = step_of(spot, (enum tier)tier);
        from = clock_floor(from + step - 1, step);
        const size_t count = (size_t)((to - from + step - 1) / step);
        struct figures *points = memory_alloc(count + 1, sizeof *points);
        points_read(spot->amendment->db, spot->amendment->counters, spot->row,
                    &(struct buckets){(enum tier)tier, from, step, count, points});
        const struct figures *best = NULL;
        for (const struct figures *point = points; point < points + count; point++)
            best = beats(moment, point, best) ? point : best;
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

/* Only a fact that rested on this very period needs a search. Returns whether a point is left. */
static bool correct_facts(const struct spot *spot, const struct figures *figures)
{
    struct series_row *row = spot->row;
    const int64_t at = spot->at;
    const int64_t population = (int64_t)figures->max;
    int64_t unused;
    if (population)
        row->alive_at = MAX(row->alive_at, at);
    else if (row->alive_at == at)
        row->alive_at = find(spot, MOMENT_LAST_ALIVE, &unused);

    if (figures->samples &&
        (population > row->peak || (population == row->peak && at <= row->peak_at))) {
        row->peak = population;
        row->peak_at = at;
    } else if (row->peak_at == at) {
        row->peak_at = find(spot, MOMENT_PEAK, &row->peak);
    }

    if (!figures->samples && row->last_at == at)
        row->last_at = find(spot, MOMENT_LAST, &unused);
    if (!figures->samples && row->first_at == at && row->last_at)
        row->first_at = find(spot, MOMENT_FIRST, &unused);
    return row->last_at != 0;
}

static void amend_series(struct amendment *amendment, struct entry *entry, int64_t at, int64_t step)
{
    struct db *db = amendment->db;
    struct series_row *row = &entry->row;
    if (!row->id) {
        db_series_sampled(db, &entry->key, at, 0, 0);
        *row = db_series_find(db, &amendment->arena, &entry->key);
    }
    const struct spot spot = {amendment, row, at, step};
    const struct figures old = read_sum(&spot, TIER_SAMPLES, at, 1);
    if (memcmp(&old, &entry->figures, sizeof old) == 0)
        return;
    row->first_at = MIN(row->first_at, at);
    row->last_at = MAX(row->last_at, at);
    row->weight += (int64_t)entry->figures.peers - (int64_t)old.peers;
    replace_points(&spot, entry->figures);
    if (correct_facts(&spot, &entry->figures)) {
        db_samples_set_facts(db, row);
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
        entry_for(amendment, &stored.items[i].key)->row = stored.items[i].row;
    TABLE_EACH (slot, &amendment->entries)
        amend_series(amendment, slot->pointer, at, step);
}

void amend_free(struct amendment *amendment)
{
    table_free(&amendment->entries);
    arena_free(&amendment->arena);
}

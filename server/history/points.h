/* How a series' points are stored: at three resolutions, and up to 32 in a block. */
#pragma once

#include "db/series.h"
#include "server/reports/counters.h"

/* Stored: never renumber. */
enum tier {
    TIER_SAMPLES,
    TIER_HOURS,
    TIER_DAYS,
    TIERS,
};

enum {
    POINTS_PER_BLOCK = 32,
};

/* Returns the time between two points of a tier, under the present settings. */
int64_t points_step(enum tier tier, const struct settings *settings);
/* Returns how long a tier's points are kept, or 0 for ever. */
int64_t points_kept_for(enum tier tier);

/* Sums over the samples of one period in which the series had data. */
struct figures {
    uint64_t samples;
    uint64_t population;
    uint64_t peers;
    uint64_t min;
    uint64_t max;
    uint64_t rank;    /* in its slice, at the last sample; 0 for a total or with nothing alive */
    uint64_t crowded; /* in a grand total: how many samples hit census.max_series */
    uint64_t counters[MAX_COUNTERS];
};

void points_merge(struct figures *into, const struct figures *later, size_t counter_count);

/* Adds a sample to the series' point in each tier. Returns by how many bytes the history grew,
 * which the caller passes to db_history_add_bytes(). The other functions do that themselves. */
int64_t points_add(struct db *db, const struct settings *settings,
                   const struct counter_ids *counters, int64_t series, int64_t at,
                   const struct figures *sample);

struct point_key {
    enum tier tier;
    int64_t step;
    int64_t at; /* any time within the point */
    int64_t series;
};

/* Replaces one point. Figures of no samples delete it. */
void points_set(struct db *db, const struct counter_ids *counters, const struct point_key *key,
                const struct figures *figures);

/* Merges a tier's points into `count` buckets of `width`, the first of which starts at `from`. */
struct buckets {
    enum tier tier;
    int64_t from;
    int64_t width;
    size_t count;
    struct figures *figures;
};

void points_read(struct db *db, const struct counter_ids *counters, const struct series_row *series,
                 const struct buckets *buckets);

void points_delete(struct db *db, const struct series_row *series);

/* Deletes up to `max` blocks that are past their tier's time. Returns whether more are left. */
bool points_drop_old(struct db *db, int64_t wall, int64_t max);

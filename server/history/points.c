/* A block is its points in order. Each is its slot in the block and its length, one byte or two
 * each, and then the numbers of struct figures. */
#include "server/history/points.h"

#include "base/clock.h"

int64_t points_step(enum tier tier, const struct settings *settings)
{
    return tier == TIER_SAMPLES ? settings->census.interval : tier == TIER_HOURS ? HOUR : DAY;
}

int64_t points_kept_for(enum tier tier)
{
    return tier == TIER_SAMPLES ? 14 * DAY : tier == TIER_HOURS ? 400 * DAY : 0;
}

void points_merge(struct figures *into, const struct figures *later, size_t counter_count)
{
    into->min = into->samples ? MIN(into->min, later->min) : later->min;
    into->max = MAX(into->max, later->max);
    into->samples += later->samples;
    into->population += later->population;
    into->peers += later->peers;
    into->rank = later->rank;
    into->crowded += later->crowded;
    for (size_t i = 0; i < counter_count; i++)
        into->counters[i] += later->counters[i];
}

static void pack_figures(struct buffer *out, const struct figures *figures,
                         const struct counter_ids *counters)
{
    pack_number(out, figures->samples);
    pack_number(out, figures->population);
    pack_number(out, figures->peers);
    pack_number(out, figures->min);
    pack_number(out, figures->max - figures->min);
    pack_number(out, figures->rank);
    pack_number(out, figures->crowded);
    counters_pack(out, counters, figures->counters);
}

static void merge_packed(struct db *db, struct unpacker from, const struct counter_ids *counters,
                         struct figures *into)
{
    struct figures point = {.samples = unpack_number(&from)};
    point.population = unpack_number(&from);
    point.peers = unpack_number(&from);
    point.min = unpack_number(&from);
    point.max = point.min + unpack_number(&from);
    point.rank = unpack_number(&from);
    point.crowded = unpack_number(&from);
    counters_unpack(&from, counters, point.counters);
    points_merge(into, &point, counters->count);
    if (from.damaged)
        db_fail_damaged(db, "point of history");
}

static struct unpacker open_block(struct db *db, const struct block_key *key)
{
    const struct span block = db_blocks_get(db, key);
    return (struct unpacker){(const uint8_t *)block.data, block.length, false};
}

static bool next_point(struct db *db, struct unpacker *block, int64_t *slot, struct unpacker *point)
{
    if (!block->left)
        return false;
    const uint64_t stored_slot = unpack_number(block);
    const uint64_t length = unpack_number(block);
    const uint8_t *bytes = unpack_in_place(block, length);
    if (block->damaged || stored_slot >= POINTS_PER_BLOCK) {
        db_fail_damaged(db, "block of history");
        return false;
    }
    *slot = (int64_t)stored_slot;
    *point = (struct unpacker){bytes, length, false};
    return true;
}

/* Merges the figures into a point, or puts them in its place. Returns the change in bytes. */
static int64_t change_point(struct db *db, const struct counter_ids *counters,
                            const struct point_key *point_key, const struct figures *sample,
                            bool merge)
{
    const int64_t start = clock_floor(point_key->at, point_key->step * POINTS_PER_BLOCK);
    const struct block_key *key =
        &(struct block_key){point_key->tier, point_key->step, start, point_key->series};
    const int64_t slot = (point_key->at - start) / key->step;
    const struct unpacker block = open_block(db, key);
    struct unpacker after = block;
    size_t before = 0;
    struct figures figures = {0};
    /* Later points exist only if the clock has been set back, or a sample is recomputed. */
    struct unpacker rest = block;
    struct unpacker point;
    for (int64_t stored; next_point(db, &rest, &stored, &point) && stored <= slot; after = rest)
        if (stored < slot)
            before = block.left - rest.left;
        else if (merge)
            merge_packed(db, point, counters, &figures);
    points_merge(&figures, sample, counters->count);

    struct buffer packed = {0};
    struct buffer changed = {0};
    buffer_add(&changed, block.next, before);
    if (figures.samples) {
        pack_figures(&packed, &figures, counters);
        pack_number(&changed, (uint64_t)slot);
        pack_number(&changed, packed.length);
        buffer_add(&changed, packed.data, packed.length);
    }
    buffer_add(&changed, after.next, after.left);
    const int64_t growth = db_block_bytes(changed.length) - db_block_bytes(block.left);
    if (changed.length)
        db_blocks_put(db, key, (struct span){changed.data, changed.length});
    else
        db_blocks_delete(db, key);
    buffer_free(&packed);
    buffer_free(&changed);
    return growth;
}

int64_t points_add(struct db *db, const struct settings *settings,
                   const struct counter_ids *counters, int64_t series, int64_t at,
                   const struct figures *sample)
{
    int64_t growth = 0;
    for (enum tier tier = 0; tier < TIERS; tier++)
        growth += change_point(db, counters,
                               &(struct point_key){tier, points_step(tier, settings), at, series},
                               sample, true);
    return growth;
}

void points_set(struct db *db, const struct counter_ids *counters, const struct point_key *key,
                const struct figures *figures)
{
    db_history_add_bytes(db, change_point(db, counters, key, figures, false));
}

/* Moves the key, which starts with step 0, through the blocks that may hold points from `first` to
 * `last`. A tier of samples has more than one step once census.interval has changed. */
static bool next_block(struct db *db, struct block_key *key, int64_t first, int64_t last)
{
    key->start += key->step * POINTS_PER_BLOCK;
    while (!key->step || key->start > last) {
        key->step = db_blocks_next_step(db, key->tier, key->step);
        if (!key->step)
            return false;
        key->start = clock_floor(first, key->step * POINTS_PER_BLOCK);
    }
    return true;
}

void points_read(struct db *db, const struct counter_ids *counters, const struct series_row *series,
                 const struct buckets *buckets)
{
    const int64_t end = buckets->from + buckets->width * (int64_t)buckets->count;
    struct block_key key = {.tier = buckets->tier, .series = series->id};
    while (series->id && next_block(db, &key, MAX(buckets->from, series->first_at),
                                    MIN(end - 1, series->last_at))) {
        struct unpacker block = open_block(db, &key);
        struct unpacker point;
        for (int64_t slot; next_point(db, &block, &slot, &point);) {
            const int64_t at = key.start + slot * key.step;
            if (at >= buckets->from && at < end)
                merge_packed(db, point, counters,
                             &buckets->figures[(at - buckets->from) / buckets->width]);
        }
    }
}

void points_delete(struct db *db, const struct series_row *series)
{
    int64_t freed = 0;
    for (enum tier tier = 0; tier < TIERS; tier++)
        for (struct block_key key = {.tier = tier, .series = series->id};
             next_block(db, &key, series->first_at, series->last_at);)
            freed += db_blocks_delete(db, &key);
    db_history_add_bytes(db, -freed);
}

bool points_drop_old(struct db *db, int64_t wall, int64_t max)
{
    for (enum tier tier = 0; points_kept_for(tier); tier++)
        for (struct block_key key = {.tier = tier};
             (key.step = db_blocks_next_step(db, tier, key.step));) {
            key.start = clock_floor(wall - points_kept_for(tier), key.step * POINTS_PER_BLOCK);
            max -= db_blocks_drop_before(db, &key, max);
        }
    return max == 0;
}

/* The history's series, and the blocks that hold their points. */
#pragma once

#include "base/types/name.h"
#include "db/db.h"

/* Stored: never renumber. */
enum series_kind {
    SERIES_POPULATION,
    SERIES_PEERS,
    SERIES_KINDS,
};

/* Ids of names, each 0 for "all". */
struct series_key {
    int64_t kind;
    int64_t channel;
    int64_t line;
    int64_t subject;
};

struct series_row {
    int64_t id; /* 0 where there is no such series */
    struct name subject;
    int64_t first_at;
    int64_t last_at;
    int64_t alive_at; /* the last sample with a population above 0, or 0 */
    int64_t peak;
    int64_t peak_at;
    int64_t weight;           /* the sum of its peers over all samples */
    int64_t subject_first_at; /* see struct name_row */
};

struct series_rows {
    struct series_row *items;
    size_t count;
};

/* Adds one sample to a series' times, peak and weight, and creates it if it is new. Returns its id.
 */
int64_t db_series_sampled(struct db *db, const struct series_key *key, int64_t at,
                          int64_t population, int64_t peers, int64_t priority);

struct series_row db_series_find(struct db *db, struct arena *arena, const struct series_key *key);

/* The series with a subject in the key's slice that overlap [from, to), by falling weight. */
struct series_rows db_series_of_slice(struct db *db, struct arena *arena,
                                      const struct series_key *slice, int64_t from, int64_t to,
                                      int64_t max);

/* The totals of the heaviest channels, or of the heaviest version lines, with those as subjects. */
struct series_rows db_series_of_slices(struct db *db, struct arena *arena, bool lines, int64_t max);

/* Returns the series with the lowest priority, oldest first, without their subjects. The grand
 * totals are never among them. */
struct series_rows db_series_least_wanted(struct db *db, struct arena *arena, int64_t max);

/* Returns the next day after this one on which a series began, or 0. Days count from 1970. */
int64_t db_series_next_first_day(struct db *db, int64_t day);

/* Of the series that began on one day and ended before `ended_before`, returns those beyond the
 * `kept` with the highest priority. They come without their subjects. */
struct series_rows db_series_surplus(struct db *db, struct arena *arena, int64_t first_day,
                                     int64_t ended_before, int64_t kept, int64_t max);

void db_series_delete(struct db *db, int64_t id);

struct block_key {
    int64_t tier;
    int64_t step;
    int64_t start;
    int64_t series;
};

/* Returns a block's packed points, or an empty span. They last until the next call. */
struct span db_blocks_get(struct db *db, const struct block_key *key);
void db_blocks_put(struct db *db, const struct block_key *key, struct span points);

/* The smallest step above `step` that the tier has blocks of, or 0. */
int64_t db_blocks_next_step(struct db *db, int64_t tier, int64_t step);

/* Deletes up to `max` blocks of the key's tier and step that start before it, and says how many.
 */
int64_t db_blocks_drop_before(struct db *db, const struct block_key *key, int64_t max);

/* Returns the bytes that the block took, or 0 if there was none. */
int64_t db_blocks_delete(struct db *db, const struct block_key *key);

/* About what a block with this many bytes of points takes on disk. */
static inline int64_t db_block_bytes(size_t length)
{
    return length ? (int64_t)length + 32 : 0;
}

/* The size of the history, for census.history_bytes. Creating and deleting series, and
 * db_blocks_drop_before(), adjust it. After putting or deleting single blocks, the caller does. */
int64_t db_history_bytes(struct db *db);
void db_history_add_bytes(struct db *db, int64_t bytes);

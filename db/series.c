#include "db/series.h"

#include "db/query.h"

#define KEY_IS "series.kind = ?1 AND channel = ?2 AND line = ?3 AND subject = ?4"
#define KEY_VALUES(key) \
    db_integer((key)->kind), db_integer((key)->channel), db_integer((key)->line), \
        db_integer((key)->subject)
#define SUMMARY "first_at, last_at, alive_at, peak, peak_at, weight"
#define FIRST_DAY "first_at / 86400000"
#define SELECT_ROWS \
    "SELECT series.id, shown, key, " SUMMARY ", named_at FROM series" \
    " LEFT JOIN names ON names.id = subject"

#define BLOCK_IS "tier = ? AND step = ? AND start = ? AND series = ?"
#define BLOCK_VALUES(key) \
    db_integer((key)->tier), db_integer((key)->step), db_integer((key)->start), \
        db_integer((key)->series)

enum {
    SERIES_BYTES = 300, /* about what a series takes with its indexes and its name */
};

int64_t db_history_bytes(struct db *db)
{
    return DB_RUN(db, "SELECT history_bytes FROM census");
}

void db_history_add_bytes(struct db *db, int64_t bytes)
{
    if (bytes)
        DB_RUN(db, "UPDATE census SET history_bytes = history_bytes + ?", db_integer(bytes));
}

static int64_t add_series(struct db *db, const struct series_key *key, int64_t at,
                          int64_t population, int64_t peers, int64_t priority)
{
    db_history_add_bytes(db, SERIES_BYTES);
    return DB_RUN(db,
                  "INSERT INTO series (kind, channel, line, subject, " SUMMARY ", priority)"
                  " VALUES (?1, ?2, ?3, ?4, ?5, ?5, CASE WHEN ?6 > 0 THEN ?5 END,"
                  " ?6, ?5, ?7, ?8)"
                  " RETURNING id",
                  KEY_VALUES(key), db_integer(at), db_integer(population), db_integer(peers),
                  db_integer(priority));
}

int64_t db_series_sampled(struct db *db, const struct series_key *key, int64_t at,
                          int64_t population, int64_t peers, int64_t priority)
{
    struct query *query =
        DB_QUERY(db, "SELECT id, priority, first_at FROM series WHERE " KEY_IS, KEY_VALUES(key));
    if (!query_next(query))
        return add_series(db, key, at, population, peers, priority);
    const int64_t id = query_integer(query, 0);
    /* These columns have indexes, which are rewritten whenever a statement sets them. */
    if (priority > query_integer(query, 1) || at < query_integer(query, 2))
        DB_RUN(db, "UPDATE series SET priority = ?, first_at = ? WHERE id = ?",
               db_integer(MAX(priority, query_integer(query, 1))),
               db_integer(MIN(at, query_integer(query, 2))), db_integer(id));
    DB_RUN(db,
           "UPDATE series SET last_at = CASE WHEN ?2 > last_at THEN ?2 ELSE last_at END,"
           " alive_at = CASE WHEN ?3 > 0 THEN ?2 ELSE alive_at END,"
           " peak_at = CASE WHEN ?3 > peak THEN ?2 ELSE peak_at END,"
           " peak = CASE WHEN ?3 > peak THEN ?3 ELSE peak END, weight = weight + ?4 WHERE id = ?1",
           db_integer(id), db_integer(at), db_integer(population), db_integer(peers));
    return id;
}

static struct series_rows read_rows(struct query *query, struct arena *arena)
{
    struct series_rows rows = {0};
    while (query_next(query)) {
        struct series_row *row = ARENA_PUSH(arena, rows);
        *row = (struct series_row){
            .id = query_integer(query, 0),
            .first_at = query_integer(query, 3),
            .last_at = query_integer(query, 4),
            .alive_at = query_integer(query, 5),
            .peak = query_integer(query, 6),
            .peak_at = query_integer(query, 7),
            .weight = query_integer(query, 8),
            .subject_first_at = query_integer(query, 9),
        };
        if (query_text(query, 1))
            row->subject = (struct name){arena_text(arena, query_text(query, 1)),
                                         arena_text(arena, query_text(query, 2))};
    }
    return rows;
}

struct series_row db_series_find(struct db *db, struct arena *arena, const struct series_key *key)
{
    const struct series_rows rows =
        read_rows(DB_QUERY(db, SELECT_ROWS " WHERE " KEY_IS, KEY_VALUES(key)), arena);
    return rows.count ? rows.items[0] : (struct series_row){0};
}

struct series_rows db_series_of_slice(struct db *db, struct arena *arena,
                                      const struct series_key *slice, int64_t from, int64_t to,
                                      int64_t max)
{
    return read_rows(DB_QUERY(db,
                              SELECT_ROWS " WHERE series.kind = ? AND channel = ? AND line = ?"
                                          " AND subject > 0 AND last_at >= ? AND first_at < ?"
                                          " ORDER BY weight DESC, series.id LIMIT ?",
                              db_integer(slice->kind), db_integer(slice->channel),
                              db_integer(slice->line), db_integer(from), db_integer(to),
                              db_integer(max)),
                     arena);
}

struct series_rows db_series_of_slices(struct db *db, struct arena *arena, bool lines, int64_t max)
{
    return read_rows(
        DB_QUERY(db,
                 "SELECT series.id, shown, key, " SUMMARY " FROM (SELECT *,"
                 " row_number() OVER (PARTITION BY channel + line ORDER BY weight DESC, id)"
                 " AS place FROM series WHERE subject = 0"
                 " AND CASE WHEN ?1 = 1 THEN channel ELSE line END = 0) AS series"
                 " JOIN names ON names.id = channel + line WHERE place = 1"
                 " ORDER BY weight DESC, names.id LIMIT ?2",
                 db_integer(lines), db_integer(max)),
        arena);
}

struct series_rows db_series_least_wanted(struct db *db, struct arena *arena, int64_t max)
{
    return read_rows(DB_QUERY(db,
                              "SELECT id, NULL, NULL, " SUMMARY " FROM series"
                              " WHERE subject + channel + line > 0 ORDER BY priority, id LIMIT ?",
                              db_integer(max)),
                     arena);
}

int64_t db_series_next_first_day(struct db *db, int64_t day)
{
    return DB_RUN(db, "SELECT " FIRST_DAY " FROM series WHERE " FIRST_DAY " > ? ORDER BY 1 LIMIT 1",
                  db_integer(day));
}

struct series_rows db_series_surplus(struct db *db, struct arena *arena, int64_t first_day,
                                     int64_t ended_before, int64_t kept, int64_t max)
{
    return read_rows(DB_QUERY(db,
                              "SELECT id, NULL, NULL, " SUMMARY " FROM series WHERE " FIRST_DAY
                              " = ? AND last_at < ? AND subject + channel + line > 0"
                              " ORDER BY priority DESC, id LIMIT ? OFFSET ?",
                              db_integer(first_day), db_integer(ended_before), db_integer(max),
                              db_integer(kept)),
                     arena);
}

void db_series_delete(struct db *db, int64_t id)
{
    DB_RUN(db, "DELETE FROM series WHERE id = ?", db_integer(id));
    db_history_add_bytes(db, -SERIES_BYTES * db_changes(db));
}

struct span db_blocks_get(struct db *db, const struct block_key *key)
{
    struct query *query =
        DB_QUERY(db, "SELECT points FROM blocks WHERE " BLOCK_IS, BLOCK_VALUES(key));
    return query_next(query) ? query_blob(query, 0) : (struct span){0};
}

void db_blocks_put(struct db *db, const struct block_key *key, struct span points)
{
    DB_RUN(db,
           "INSERT INTO blocks VALUES (?, ?, ?, ?, ?)"
           " ON CONFLICT (tier, step, start, series) DO UPDATE SET points = excluded.points",
           BLOCK_VALUES(key), db_blob(points.data, points.length));
}

int64_t db_blocks_next_step(struct db *db, int64_t tier, int64_t step)
{
    return DB_RUN(db, "SELECT min(step) FROM blocks WHERE tier = ? AND step > ?", db_integer(tier),
                  db_integer(step));
}

int64_t db_blocks_drop_before(struct db *db, const struct block_key *key, int64_t max)
{
    struct query *query = DB_QUERY(
        db,
        "DELETE FROM blocks WHERE (tier, step, start, series) IN"
        " (SELECT tier, step, start, series FROM blocks"
        "  WHERE tier = ? AND step = ? AND start < ? LIMIT ?) RETURNING length(points)",
        db_integer(key->tier), db_integer(key->step), db_integer(key->start), db_integer(max));
    int64_t count = 0;
    int64_t freed = 0;
    for (; query_next(query); count++)
        freed += db_block_bytes((size_t)query_integer(query, 0));
    db_history_add_bytes(db, -freed);
    return count;
}

int64_t db_blocks_delete(struct db *db, const struct block_key *key)
{
    return db_block_bytes((size_t)DB_RUN(
        db, "DELETE FROM blocks WHERE " BLOCK_IS " RETURNING length(points)", BLOCK_VALUES(key)));
}

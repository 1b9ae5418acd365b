#include "db/series.h"

#include "db/query.h"

#define KEY_IS "series.kind = ?1 AND channel = ?2 AND line = ?3 AND subject = ?4"
#define KEY_VALUES(key) \
    db_integer((key)->kind), db_integer((key)->channel), db_integer((key)->line), \
        db_integer((key)->subject)
#define SUMMARY "first_at, last_at, alive_at, peak, peak_at, weight"
#define SELECT_ROWS \
    "SELECT series.id, shown, key, " SUMMARY " FROM series LEFT JOIN names ON names.id = subject"

#define BLOCK_IS "tier = ? AND step = ? AND start = ? AND series = ?"
#define BLOCK_VALUES(key) \
    db_integer((key)->tier), db_integer((key)->step), db_integer((key)->start), \
        db_integer((key)->series)

int64_t db_series_sampled(struct db *db, const struct series_key *key, int64_t at,
                          int64_t population, int64_t peers)
{
    const int64_t id = DB_RUN(db, "SELECT id FROM series WHERE " KEY_IS, KEY_VALUES(key));
    if (!id)
        return DB_RUN(db,
                      "INSERT INTO series (kind, channel, line, subject, " SUMMARY ")"
                      " VALUES (?1, ?2, ?3, ?4, ?5, ?5, iif(?6 > 0, ?5, NULL), ?6, ?5, ?7)"
                      " RETURNING id",
                      KEY_VALUES(key), db_integer(at), db_integer(population), db_integer(peers));
    DB_RUN(db,
           "UPDATE series SET first_at = min(first_at, ?2), last_at = max(last_at, ?2),"
           " alive_at = iif(?3 > 0, ?2, alive_at), peak_at = iif(?3 > peak, ?2, peak_at),"
           " peak = max(peak, ?3), weight = weight + ?4 WHERE id = ?1",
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
    return read_rows(DB_QUERY(db,
                              "SELECT series.id, shown, key, " SUMMARY " FROM series"
                              " JOIN names ON names.id = iif(?1, line, channel)"
                              " WHERE subject = 0 AND iif(?1, channel, line) = 0"
                              " GROUP BY names.id ORDER BY max(weight) DESC LIMIT ?2",
                              db_integer(lines), db_integer(max)),
                     arena);
}

struct series_rows db_series_surplus(struct db *db, struct arena *arena, int64_t ended_before,
                                     int64_t kept, int64_t max)
{
    return read_rows(DB_QUERY(db,
                              "SELECT id, NULL, NULL, " SUMMARY " FROM ("
                              " SELECT *, row_number() OVER"
                              "  (PARTITION BY first_at / 86400000 ORDER BY weight DESC, id) AS n"
                              " FROM series WHERE last_at < ? AND subject + channel + line > 0"
                              ") WHERE n > ? LIMIT ?",
                              db_integer(ended_before), db_integer(kept), db_integer(max)),
                     arena);
}

void db_series_delete(struct db *db, int64_t id)
{
    DB_RUN(db, "DELETE FROM series WHERE id = ?", db_integer(id));
}

struct span db_blocks_get(struct db *db, const struct block_key *key)
{
    struct query *query =
        DB_QUERY(db, "SELECT points FROM blocks WHERE " BLOCK_IS, BLOCK_VALUES(key));
    return query_next(query) ? query_blob(query, 0) : (struct span){0};
}

void db_blocks_put(struct db *db, const struct block_key *key, struct span points)
{
    DB_RUN(db, "INSERT OR REPLACE INTO blocks VALUES (?, ?, ?, ?, ?)", BLOCK_VALUES(key),
           db_blob(points.data, points.length));
}

int64_t db_blocks_next_step(struct db *db, int64_t tier, int64_t step)
{
    return DB_RUN(db, "SELECT min(step) FROM blocks WHERE tier = ? AND step > ?", db_integer(tier),
                  db_integer(step));
}

int64_t db_blocks_drop_before(struct db *db, const struct block_key *key, int64_t max)
{
    DB_RUN(db,
           "DELETE FROM blocks WHERE (tier, step, start, series) IN"
           " (SELECT tier, step, start, series FROM blocks"
           "  WHERE tier = ? AND step = ? AND start < ? LIMIT ?)",
           db_integer(key->tier), db_integer(key->step), db_integer(key->start), db_integer(max));
    return db_changes(db);
}

void db_blocks_delete(struct db *db, const struct block_key *key)
{
    DB_RUN(db, "DELETE FROM blocks WHERE " BLOCK_IS, BLOCK_VALUES(key));
}

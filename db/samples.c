#include "db/samples.h"

#include "db/query.h"

#define DROPPED_AT "(SELECT dropped_at FROM census)"
#define WHOLE "at > " DROPPED_AT " AND fresh_since > " DROPPED_AT
#define TOUCHED \
    "reports_end > ?1 AND (counted_from <= ?2 OR fresh_from <= ?2 OR fresh_since <= ?3) " \
    "AND " WHOLE
#define RUN_VALUES(run) \
    db_integer((run)->first), db_integer((run)->last), db_integer((run)->last_at)
#define COLUMNS "at, step, taken_at, fresh_since, fresh_from, counted_from, reports_end, edition"

void db_samples_add(struct db *db, const struct sample_row *row)
{
    DB_RUN(db, "INSERT INTO samples (" COLUMNS ") VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
           db_integer(row->at), db_integer(row->step), db_integer(row->taken_at),
           db_integer(row->fresh_since), db_integer(row->fresh_from), db_integer(row->counted_from),
           db_integer(row->reports_end), db_integer(row->edition));
}

void db_samples_drop_before(struct db *db, int64_t at)
{
    DB_RUN(db, "DELETE FROM samples WHERE at < ?", db_integer(at));
}

int64_t db_samples_position_before(struct db *db, int64_t wall)
{
    return DB_RUN(db,
                  "SELECT reports_end FROM samples WHERE taken_at < ?"
                  " ORDER BY taken_at DESC LIMIT 1",
                  db_integer(wall));
}

int64_t db_samples_oldest_whole(struct db *db)
{
    return DB_RUN(db, "SELECT at FROM samples WHERE " WHOLE " ORDER BY at LIMIT 1");
}

int64_t db_samples_count_touched(struct db *db, const struct report_run *run)
{
    return DB_RUN(db, "SELECT count(*) FROM samples WHERE " TOUCHED, RUN_VALUES(run));
}

void db_samples_outdate(struct db *db, const struct report_run *run)
{
    DB_RUN(db, "UPDATE samples SET outdated = 1 WHERE " TOUCHED, RUN_VALUES(run));
}

int64_t db_samples_count_outdated(struct db *db)
{
    return DB_RUN(db, "SELECT count(*) FROM samples WHERE outdated = 1");
}

bool db_samples_is_outdated(struct db *db, int64_t at)
{
    return DB_RUN(db, "SELECT 1 FROM samples WHERE at = ? AND outdated = 1", db_integer(at));
}

void db_samples_clear_outdated(struct db *db, int64_t at)
{
    DB_RUN(db, "UPDATE samples SET outdated = 0 WHERE at = ?", db_integer(at));
}

struct outdated_period db_samples_oldest_outdated(struct db *db, struct arena *arena)
{
    const int64_t at = DB_RUN(db, "SELECT min(at) FROM samples WHERE outdated = 1");
    struct sample_rows rows = {0};
    struct query *query =
        DB_QUERY(db, "SELECT " COLUMNS " FROM samples WHERE at = ? AND " WHOLE " ORDER BY id",
                 db_integer(at));
    while (query_next(query))
        *ARENA_PUSH(arena, rows) = (struct sample_row){
            query_integer(query, 0), query_integer(query, 1), query_integer(query, 2),
            query_integer(query, 3), query_integer(query, 4), query_integer(query, 5),
            query_integer(query, 6), query_integer(query, 7)};
    return (struct outdated_period){at, rows};
}

struct keyed_series_list db_samples_series_in(struct db *db, struct arena *arena,
                                              const struct block_key *block)
{
    struct keyed_series_list list = {0};
    struct query *query =
        DB_QUERY(db,
                 "SELECT channel, line, subject, id, first_at, last_at, alive_at, peak, peak_at,"
                 " weight FROM blocks CROSS JOIN series WHERE id = blocks.series"
                 " AND tier = ? AND step = ? AND start = ? AND kind = ?",
                 db_integer(block->tier), db_integer(block->step), db_integer(block->start),
                 db_integer(SERIES_POPULATION));
    while (query_next(query))
        *ARENA_PUSH(arena, list) =
            (struct keyed_series){{SERIES_POPULATION, query_integer(query, 0),
                                   query_integer(query, 1), query_integer(query, 2)},
                                  {.id = query_integer(query, 3),
                                   .first_at = query_integer(query, 4),
                                   .last_at = query_integer(query, 5),
                                   .alive_at = query_integer(query, 6),
                                   .peak = query_integer(query, 7),
                                   .peak_at = query_integer(query, 8),
                                   .weight = query_integer(query, 9)}};
    return list;
}

void db_samples_set_summary(struct db *db, const struct series_row *row)
{
    DB_RUN(db,
           "UPDATE series SET first_at = ?, last_at = ?, alive_at = nullif(?, 0), peak = ?,"
           " peak_at = ?, weight = ? WHERE id = ?",
           db_integer(row->first_at), db_integer(row->last_at), db_integer(row->alive_at),
           db_integer(row->peak), db_integer(row->peak_at), db_integer(row->weight),
           db_integer(row->id));
}

#include "db/reports.h"

#include "db/query.h"

#include <string.h>

/* Pages grow, since many callers stop after a few rows. */
enum {
    FIRST_PAGE_ROWS = 4,
    MAX_PAGE_ROWS = 1024,
};

void db_reports_add(struct db *db, const struct report_row *row)
{
    DB_APPEND(db, "INSERT INTO reports VALUES (?, ?, ?, ?, ?, ?)", db_integer(row->position),
              db_integer(row->at), db_integer((int64_t)row->peer),
              db_blob(row->address.bytes, sizeof row->address.bytes), db_integer(row->country),
              db_blob(row->body.data, row->body.length));
}

static struct query *rows_from(struct db *db, int64_t position, int64_t max)
{
    return DB_QUERY(db,
                    "SELECT position, at, peer, address, country, world"
                    " FROM reports WHERE position >= ? ORDER BY position LIMIT ?",
                    db_integer(position), db_integer(max));
}

static bool next_row(struct query *query, struct report_row *row)
{
    if (!query_next(query))
        return false;
    *row = (struct report_row){
        .position = query_integer(query, 0),
        .at = query_integer(query, 1),
        .peer = (uint64_t)query_integer(query, 2),
        .country = (uint16_t)query_integer(query, 4),
        .body = query_blob(query, 5),
    };
    const struct span address = query_blob(query, 3);
    if (address.length == sizeof row->address.bytes)
        memcpy(row->address.bytes, address.data, address.length);
    return true;
}

void db_reports_each(struct db *db, int64_t position,
                     bool (*visit)(void *context, const struct report_row *row), void *context)
{
    for (int64_t page = FIRST_PAGE_ROWS;; page = MIN(4 * page, MAX_PAGE_ROWS)) {
        struct query *query = rows_from(db, position, page);
        for (int64_t count = 0; count < page; count++) {
            struct report_row row;
            if (!next_row(query, &row) || !visit(context, &row))
                return;
            position = row.position + 1;
        }
    }
}

bool db_reports_first(struct db *db, int64_t position, struct report_row *row)
{
    return next_row(rows_from(db, position, 1), row);
}

bool db_reports_newest(struct db *db, struct report_row *row)
{
    return db_reports_first(db, DB_RUN(db, "SELECT max(position) FROM reports"), row);
}

void db_reports_drop_before(struct db *db, int64_t position, int64_t newest_at)
{
    DB_RUN(db, "DELETE FROM reports WHERE position < ?", db_integer(position));
    DB_RUN(db, "UPDATE census SET dropped_at = ?", db_integer(newest_at));
}

void db_reports_delete(struct db *db, int64_t position)
{
    DB_RUN(db, "DELETE FROM reports WHERE position = ?", db_integer(position));
}

struct report_marks db_reports_marks(struct db *db)
{
    struct query *query = DB_QUERY(db, "SELECT replay_from, unsampled_from FROM census");
    if (!query_next(query))
        return (struct report_marks){0};
    return (struct report_marks){query_integer(query, 0), query_integer(query, 1)};
}

void db_reports_set_marks(struct db *db, const struct report_marks *marks)
{
    DB_RUN(db,
           "UPDATE census SET replay_from = ?1, unsampled_from = ?2"
           " WHERE replay_from != ?1 OR unsampled_from != ?2",
           db_integer(marks->replay_from), db_integer(marks->unsampled_from));
}

bool db_reporters_find(struct db *db, uint64_t peer, struct last_report *last)
{
    struct query *query =
        DB_QUERY(db, "SELECT at, tick, digest, position FROM silent_reporters WHERE peer = ?",
                 db_integer((int64_t)peer));
    if (!query_next(query))
        return false;
    *last = (struct last_report){query_integer(query, 0), query_integer(query, 1),
                                 (uint64_t)query_integer(query, 2), query_integer(query, 3)};
    return true;
}

void db_reporters_save(struct db *db, uint64_t peer, const struct last_report *last)
{
    DB_RUN(db,
           "INSERT INTO silent_reporters VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (peer)"
           " DO UPDATE SET at = ?2, tick = ?3, digest = ?4, position = ?5",
           db_integer((int64_t)peer), db_integer(last->at), db_integer(last->tick),
           db_integer((int64_t)last->digest), db_integer(last->position));
}

int64_t db_reporters_forget(struct db *db, int64_t before, int64_t max)
{
    DB_RUN(db,
           "DELETE FROM silent_reporters WHERE peer IN"
           " (SELECT peer FROM silent_reporters WHERE at < ? LIMIT ?)",
           db_integer(before), db_integer(max));
    return db_changes(db);
}

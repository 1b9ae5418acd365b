#include "db/feedback.h"

#include "db/columns.h"

#define COLUMNS \
    "at, cause, version, platform, runtime, channel, contact, title, text, comment, minutes," \
    " creatures, peers"

void db_feedback_add(struct db *db, enum feedback_kind kind, const struct feedback_row *row,
                     int64_t bytes, int64_t max_bytes)
{
    const int64_t position =
        bytes + DB_RUN(db, "SELECT max(position) FROM feedback WHERE kind = ?", db_integer(kind));
    DB_RUN(db,
           "INSERT INTO feedback (kind, position, " COLUMNS ")"
           " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
           db_integer(kind), db_integer(position), db_integer(row->at), db_text(row->cause),
           db_text(row->version), db_text(row->platform), db_text(row->runtime),
           db_text(row->channel), db_text(row->contact), db_text(row->title), db_text(row->text),
           db_text(row->comment), db_integer(row->minutes), db_integer(row->creatures),
           db_integer(row->peers));
    if (max_bytes)
        DB_RUN(db, "DELETE FROM feedback WHERE kind = ? AND position <= ?", db_integer(kind),
               db_integer(position - max_bytes));
}

int64_t db_feedback_drop_before(struct db *db, int64_t wall, int64_t max)
{
    DB_RUN(db, "DELETE FROM feedback WHERE id IN (SELECT id FROM feedback WHERE at < ? LIMIT ?)",
           db_integer(wall), db_integer(max));
    return db_changes(db);
}

struct feedback_rows db_feedback_list(struct db *db, struct arena *arena, enum feedback_kind kind,
                                      const char *cause, int64_t skip, int64_t max)
{
    struct query *query =
        DB_QUERY(db,
                 "SELECT id, " COLUMNS " FROM feedback WHERE kind = ?1"
                 " AND (?2 IS NULL OR cause = ?2) ORDER BY position DESC LIMIT ?3 OFFSET ?4",
                 db_integer(kind), db_text(cause), db_integer(max), db_integer(skip));
    struct feedback_rows rows = {0};
    while (query_next(query))
        *ARENA_PUSH(arena, rows) = (struct feedback_row){
            .id = query_integer(query, 0),
            .at = query_integer(query, 1),
            .cause = column_copy(query, 2, arena),
            .version = column_copy(query, 3, arena),
            .platform = column_copy(query, 4, arena),
            .runtime = column_copy(query, 5, arena),
            .channel = column_copy(query, 6, arena),
            .contact = column_copy(query, 7, arena),
            .title = column_copy(query, 8, arena),
            .text = column_copy(query, 9, arena),
            .comment = column_copy(query, 10, arena),
            .minutes = query_integer(query, 11),
            .creatures = query_integer(query, 12),
            .peers = query_integer(query, 13),
        };
    return rows;
}

struct crash_groups db_feedback_crash_groups(struct db *db, struct arena *arena, int64_t skip,
                                             int64_t max)
{
    struct query *query =
        DB_QUERY(db,
                 "SELECT cause, title, version, count, versions, first_at, at FROM ("
                 " SELECT max(id) AS latest, count(*) AS count, min(at) AS first_at,"
                 "  count(DISTINCT version) AS versions FROM feedback WHERE cause IS NOT NULL"
                 " GROUP BY cause ORDER BY count DESC, latest DESC LIMIT ? OFFSET ?"
                 ") JOIN feedback ON id = latest ORDER BY count DESC, latest DESC",
                 db_integer(max), db_integer(skip));
    struct crash_groups groups = {0};
    while (query_next(query))
        *ARENA_PUSH(arena, groups) =
            (struct crash_group){column_copy(query, 0, arena), column_copy(query, 1, arena),
                                 column_copy(query, 2, arena), query_integer(query, 3),
                                 query_integer(query, 4),      query_integer(query, 5),
                                 query_integer(query, 6)};
    return groups;
}

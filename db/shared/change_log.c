#include "db/shared/change_log.h"

#include "db/query.h"

#define NEWEST " FROM change_log ORDER BY position DESC LIMIT 1"
#define INSERT "INSERT INTO change_log (position, id, at, changes)"

static struct log_entry entry_of(struct query *query)
{
    return (struct log_entry){query_integer(query, 0), query_integer(query, 1),
                              query_integer(query, 2), query_blob(query, 3),
                              query_integer(query, 4)};
}

struct log_entry db_change_log_newest(struct db *db)
{
    struct query *query = DB_QUERY(db, "SELECT position, id, at" NEWEST);
    return query_next(query) ? entry_of(query) : (struct log_entry){0};
}

struct log_entries db_change_log_read(struct db *db, struct arena *arena, int64_t position,
                                      int64_t max)
{
    struct log_entries entries = {0};
    struct query *query =
        DB_QUERY(db,
                 "SELECT position, id, at, CASE WHEN position > ?1 THEN changes ELSE '' END,"
                 " (1000 * date_part('epoch', clock_timestamp() - written))::bigint"
                 " FROM change_log WHERE position >= ?1 ORDER BY position LIMIT ?2",
                 db_integer(position), db_integer(max));
    while (query_next(query)) {
        struct log_entry entry = entry_of(query);
        entry.changes.data = arena_copy(arena, entry.changes.data, entry.changes.length);
        *ARENA_PUSH(arena, entries) = entry;
    }
    return entries;
}

void db_change_log_append(struct db *db, const struct log_entry *entry)
{
    DB_RUN(db, INSERT " VALUES (?, ?, ?, ?)", db_integer(entry->position), db_integer(entry->id),
           db_integer(entry->at),
           db_blob(entry->changes.length ? entry->changes.data : "", entry->changes.length));
}

void db_change_log_append_marker(struct db *db, int64_t id)
{
    DB_RUN(db, INSERT " SELECT position + 1, ?, at, ''" NEWEST, db_integer(id));
}

int64_t db_change_log_id_at(struct db *db, int64_t position)
{
    return DB_RUN(db, "SELECT id FROM change_log WHERE position = ?", db_integer(position));
}

void db_change_log_trim(struct db *db, int64_t seconds)
{
    DB_RUN(db,
           "DELETE FROM change_log WHERE position < (SELECT position - 1 FROM change_log"
           " WHERE written > now() - ? * interval '1 second' ORDER BY position LIMIT 1)",
           db_integer(seconds));
}

int64_t db_shared_bytes(struct db *db)
{
    return DB_RUN(db, "SELECT pg_database_size(current_database())");
}

#include "db/names.h"

#include "db/query.h"

#define COLUMNS "id, kind, shown, key, named_at"
/* The `last_used` of a name that a series or a point keeps, so that it is looked at only once. */
#define KEPT "9223372036854775807"
#define DUE "SELECT id FROM names WHERE last_used <= ?1 ORDER BY last_used, id LIMIT ?2"

static struct name_row next_row(struct query *query)
{
    if (!query_next(query))
        return (struct name_row){0};
    return (struct name_row){query_integer(query, 0),
                             (enum name_kind)query_integer(query, 1),
                             {query_text(query, 2), query_text(query, 3)},
                             query_integer(query, 4)};
}

struct name_row db_names_find(struct db *db, enum name_kind kind, const char *key)
{
    return next_row(DB_QUERY(db, "SELECT " COLUMNS " FROM names WHERE kind = ? AND key = ?",
                             db_integer(kind), db_text(key)));
}

struct name_row db_names_get(struct db *db, int64_t id)
{
    return next_row(DB_QUERY(db, "SELECT " COLUMNS " FROM names WHERE id = ?", db_integer(id)));
}

struct name_row db_names_hold(struct db *db, enum name_kind kind, const struct name *name,
                              int64_t wall)
{
    DB_RUN(db,
           "INSERT INTO names (kind, key, shown, named_at) VALUES (?, ?, ?, ?)"
           " ON CONFLICT (kind, key) DO UPDATE SET last_used = NULL",
           db_integer(kind), db_text(name->key), db_text(name->shown), db_integer(wall));
    return db_names_find(db, kind, name->key);
}

struct name_row db_names_hold_id(struct db *db, int64_t id)
{
    DB_RUN(db, "UPDATE names SET last_used = NULL WHERE id = ?", db_integer(id));
    return db_names_get(db, id);
}

void db_names_each_held(struct db *db, void (*visit)(void *context, const struct name_row *row),
                        void *context)
{
    struct query *query = DB_QUERY(db, "SELECT " COLUMNS " FROM names WHERE last_used IS NULL");
    for (struct name_row row; (row = next_row(query)).id;)
        visit(context, &row);
}

void db_names_release(struct db *db, int64_t id, int64_t position)
{
    DB_RUN(db, "UPDATE names SET last_used = ? WHERE id = ?", db_integer(position), db_integer(id));
}

int64_t db_names_forget(struct db *db, int64_t oldest_kept, int64_t max)
{
    DB_RUN(db,
           "DELETE FROM names WHERE id IN (" DUE ") AND kind != ?3"
           " AND NOT EXISTS (SELECT 1 FROM series WHERE subject = names.id)"
           " AND NOT EXISTS (SELECT 1 FROM series WHERE channel = names.id)"
           " AND NOT EXISTS (SELECT 1 FROM series WHERE line = names.id)",
           db_integer(oldest_kept), db_integer(max), db_integer(NAME_COUNTER));
    const int64_t deleted = db_changes(db);
    DB_RUN(db, "UPDATE names SET last_used = " KEPT " WHERE id IN (" DUE ")",
           db_integer(oldest_kept), db_integer(max - deleted));
    return deleted + db_changes(db);
}

void db_names_reconsider(struct db *db, int64_t series)
{
    DB_RUN(db,
           "UPDATE names SET last_used = 0 FROM series WHERE series.id = ?"
           " AND names.id IN (subject, channel, line) AND +last_used = " KEPT,
           db_integer(series));
}

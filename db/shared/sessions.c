#include "db/shared/sessions.h"

#include "db/query.h"

#include <string.h>

void db_sessions_put(struct db *db, const struct session_row *row, int64_t wall)
{
    DB_RUN(db,
           "INSERT INTO sessions VALUES (?1, ?2, ?3) ON CONFLICT (hash) DO UPDATE SET ends_at = ?3",
           db_blob(&row->hash, sizeof row->hash), db_integer(row->token), db_integer(row->ends_at));
    DB_RUN(db, "DELETE FROM sessions WHERE ends_at <= ?", db_integer(wall));
}

void db_sessions_each(struct db *db, void (*visit)(void *context, const struct session_row *row),
                      void *context)
{
    struct query *query =
        DB_QUERY(db, "SELECT hash, token, ends_at FROM sessions ORDER BY ends_at");
    while (query_next(query)) {
        struct session_row row = {.token = query_integer(query, 1),
                                  .ends_at = query_integer(query, 2)};
        const struct span hash = query_blob(query, 0);
        memcpy(&row.hash, hash.data, MIN(hash.length, sizeof row.hash));
        visit(context, &row);
    }
}

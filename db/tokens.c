#include "db/tokens.h"

#include "db/query.h"

#include <string.h>

int64_t db_tokens_add(struct db *db, const struct token_row *row)
{
    return DB_RUN(db,
                  "INSERT INTO tokens (hash, role, name, created_at, rectangle)"
                  " VALUES (?, ?, ?, ?, ?)"
                  " RETURNING id",
                  db_blob(row->hash, sizeof row->hash), db_integer(row->role), db_text(row->name),
                  db_integer(row->created_at), db_text(row->rectangle));
}

bool db_tokens_revoke(struct db *db, int64_t id, int64_t wall)
{
    DB_RUN(db, "UPDATE tokens SET revoked_at = ? WHERE id = ? AND revoked_at IS NULL",
           db_integer(wall), db_integer(id));
    return db_changes(db) > 0;
}

void db_tokens_each(struct db *db, void (*visit)(void *context, const struct token_row *row),
                    void *context)
{
    struct query *query =
        DB_QUERY(db, "SELECT id, hash, role, name, created_at, rectangle FROM tokens"
                     " WHERE revoked_at IS NULL ORDER BY id");
    while (query_next(query)) {
        struct token_row row = {.id = query_integer(query, 0),
                                .role = query_integer(query, 2),
                                .name = query_text(query, 3),
                                .created_at = query_integer(query, 4),
                                .rectangle = query_text(query, 5)};
        const struct span hash = query_blob(query, 1);
        memcpy(row.hash, hash.data, MIN(hash.length, sizeof row.hash));
        visit(context, &row);
    }
}

#include "db/audit.h"

#include "db/columns.h"

int64_t db_audit_add(struct db *db, const struct audit_row *row)
{
    return DB_RUN(db,
                  "INSERT INTO audit (at, token, address, action, detail) VALUES (?, ?, ?, ?, ?)"
                  " RETURNING id",
                  db_integer(row->at), db_optional_integer(row->token), db_text(row->address),
                  db_text(row->action), db_text(row->detail));
}

void db_audit_set_outcome(struct db *db, int64_t id, const char *outcome)
{
    DB_RUN(db, "UPDATE audit SET outcome = ? WHERE id = ?", db_text(outcome), db_integer(id));
}

void db_audit_set_summary(struct db *db, int64_t id, const char *summary)
{
    DB_RUN(db, "UPDATE audit SET summary = ? WHERE id = ?", db_text(summary), db_integer(id));
}

void db_audit_drop_before(struct db *db, int64_t at)
{
    DB_RUN(db, "DELETE FROM audit WHERE at < ?", db_integer(at));
}

struct audit_rows db_audit_list(struct db *db, struct arena *arena, int64_t before, int64_t max)
{
    struct audit_rows rows = {0};
    struct query *query =
        DB_QUERY(db,
                 "SELECT audit.id, at, token, name, address, action, detail, outcome, summary"
                 " FROM audit LEFT JOIN tokens ON tokens.id = token"
                 " WHERE audit.id < ? ORDER BY audit.id DESC LIMIT ?",
                 db_integer(before ? before : INT64_MAX), db_integer(max));
    while (query_next(query)) {
        int64_t *token = arena_alloc(arena, 1, sizeof *token);
        *token = query_integer(query, 2);
        const struct audit_row row = {query_integer(query, 0),      query_integer(query, 1),
                                      *token ? token : NULL,        column_copy(query, 3, arena),
                                      column_copy(query, 4, arena), column_copy(query, 5, arena),
                                      column_copy(query, 6, arena), column_copy(query, 7, arena),
                                      column_copy(query, 8, arena)};
        *ARENA_PUSH(arena, rows) = row;
    }
    return rows;
}

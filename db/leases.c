#include "db/leases.h"

#include "db/query.h"

void db_leases_add(struct db *db, int64_t written_at, int64_t lease, struct span changes)
{
    DB_RUN(db, "INSERT INTO lease_batches (written_at, lease, changes) VALUES (?, ?, ?)",
           db_integer(written_at), db_integer(lease), db_blob(changes.data, changes.length));
}

void db_leases_drop_before(struct db *db, int64_t written_at)
{
    DB_RUN(db, "DELETE FROM lease_batches WHERE written_at < ?", db_integer(written_at));
}

void db_leases_each(struct db *db, void (*visit)(void *context, int64_t lease, struct span changes),
                    void *context)
{
    struct query *query = DB_QUERY(db, "SELECT lease, changes FROM lease_batches ORDER BY id");
    while (query_next(query))
        visit(context, query_integer(query, 0), query_blob(query, 1));
}

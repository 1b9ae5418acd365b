#include "db/check.h"

#include "db/query.h"

#include <string.h>

void db_check_structure(struct db *db, void (*fault)(void *context, const char *text),
                        void *context)
{
    struct query *query = DB_QUERY(db, "PRAGMA integrity_check");
    while (query_next(query))
        if (strcmp(query_text(query, 0), "ok") != 0)
            fault(context, query_text(query, 0));
    query =
        DB_QUERY(db, "SELECT format('a row of %s refers to a missing row of %s', \"table\", parent)"
                     " FROM pragma_foreign_key_check");
    while (query_next(query))
        fault(context, query_text(query, 0));
}

void db_check_blocks(struct db *db, void (*visit)(void *context, const struct block_key *key),
                     void *context)
{
    struct query *query = DB_QUERY(db, "SELECT tier, step, start, series FROM blocks");
    while (query_next(query))
        visit(context, &(struct block_key){query_integer(query, 0), query_integer(query, 1),
                                           query_integer(query, 2), query_integer(query, 3)});
}

bool db_check_name(struct db *db, int64_t id)
{
    return DB_RUN(db, "SELECT count(*) FROM names WHERE id = ?", db_integer(id)) > 0;
}

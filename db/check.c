#include "db/check.h"

#include "db/query.h"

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

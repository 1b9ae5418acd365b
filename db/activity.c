#include "db/activity.h"

#include "db/query.h"

void db_activity_add(struct db *db, const struct activity_row *row)
{
    DB_RUN(db,
           "INSERT INTO activity VALUES (?1, ?2, ?3) ON CONFLICT (at) DO UPDATE"
           " SET reports = activity.reports + ?2, refusals = activity.refusals + ?3",
           db_integer(row->at), db_integer(row->reports), db_integer(row->refusals));
}

void db_activity_drop_before(struct db *db, int64_t at)
{
    DB_RUN(db, "DELETE FROM activity WHERE at < ?", db_integer(at));
}

struct activity_rows db_activity_sums(struct db *db, struct arena *arena, int64_t from, int64_t to,
                                      int64_t width)
{
    struct query *query =
        DB_QUERY(db,
                 "SELECT at - (at - ?1) % ?3, CAST(sum(reports) AS BIGINT),"
                 " CAST(sum(refusals) AS BIGINT)"
                 " FROM activity WHERE at >= ?1 AND at < ?2 GROUP BY 1 ORDER BY 1",
                 db_integer(from), db_integer(to), db_integer(width));
    struct activity_rows rows = {0};
    while (query_next(query))
        *ARENA_PUSH(arena, rows) = (struct activity_row){
            query_integer(query, 0), query_integer(query, 1), query_integer(query, 2)};
    return rows;
}

#include "db/clock.h"

#include "db/query.h"

bool db_clock_find(struct db *db, struct clock_row *row)
{
    struct query *query = DB_QUERY(db, "SELECT wall, steady, boot, lead, doubted_for FROM clock");
    if (!query_next(query))
        return false;
    *row = (struct clock_row){.seen = {query_integer(query, 0), query_integer(query, 1)},
                              .lead = query_integer(query, 3),
                              .doubted_for = query_integer(query, 4)};
    const struct span boot = query_blob(query, 2);
    if (boot.length)
        span_copy(boot, row->boot, sizeof row->boot);
    return true;
}

void db_clock_save(struct db *db, const struct clock_row *row)
{
    DB_RUN(db,
           "INSERT INTO clock VALUES (1, ?1, ?2, ?3, ?4, ?5) ON CONFLICT (id) DO UPDATE"
           " SET wall = ?1, steady = ?2, boot = ?3, lead = ?4, doubted_for = ?5",
           db_integer(row->seen.wall), db_integer(row->seen.steady), db_text(row->boot),
           db_integer(row->lead), db_integer(row->doubted_for));
}

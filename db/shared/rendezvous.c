#include "db/shared/rendezvous.h"

#include "db/columns.h"

#define UNTIL "clock_timestamp() + ?2 * interval '1 second'"

uint16_t db_rendezvous_renew(struct db *db, const char *address, int64_t seconds)
{
    const int64_t number = DB_RUN(
        db, "UPDATE rendezvous SET alive_until = " UNTIL " WHERE address = ?1 RETURNING number",
        db_text(address), db_integer(seconds));
    if (number)
        return (uint16_t)number;
    DB_RUN(db, "DELETE FROM rendezvous WHERE alive_until < now() - interval '1 day'");
    return (uint16_t)DB_RUN(
        db,
        "INSERT INTO rendezvous SELECT min(free), ?1, " UNTIL
        " FROM (SELECT 1 UNION SELECT number + 1 FROM rendezvous"
        " EXCEPT SELECT number FROM rendezvous) AS numbers (free) RETURNING number",
        db_text(address), db_integer(seconds));
}

struct rendezvous_rows db_rendezvous_alive(struct db *db, struct arena *arena)
{
    struct rendezvous_rows rows = {0};
    struct query *query = DB_QUERY(db, "SELECT number, address FROM rendezvous"
                                       " WHERE alive_until > clock_timestamp() ORDER BY number");
    while (query_next(query)) {
        const struct rendezvous_row row = {(uint16_t)query_integer(query, 0),
                                           column_copy(query, 1, arena)};
        *ARENA_PUSH(arena, rows) = row;
    }
    return rows;
}

#include "db/crashes.h"

#include "db/columns.h"

static struct crash_counts read_counts(struct query *query, struct arena *arena)
{
    struct crash_counts counts = {0};
    while (query_next(query)) {
        const struct crash_count count = {column_copy(query, 0, arena), query_integer(query, 1),
                                          query_integer(query, 2)};
        *ARENA_PUSH(arena, counts) = count;
    }
    return counts;
}

struct crash_counts db_crashes_by_time(struct db *db, struct arena *arena, int64_t from, int64_t to,
                                       int64_t width)
{
    return read_counts(
        DB_QUERY(db,
                 "SELECT NULL, at - (at - ?1) % ?3, count(*) FROM feedback"
                 " WHERE cause IS NOT NULL AND at >= ?1 AND at < ?2 GROUP BY 2 ORDER BY 2",
                 db_integer(from), db_integer(to), db_integer(width)),
        arena);
}

struct crash_counts db_crashes_by_version(struct db *db, struct arena *arena)
{
    return read_counts(DB_QUERY(db, "SELECT version, max(at), count(*) FROM feedback"
                                    " WHERE cause IS NOT NULL GROUP BY version"
                                    " ORDER BY 3 DESC, 2 DESC, 1"),
                       arena);
}

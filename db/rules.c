#include "db/rules.h"

#include "db/query.h"

int64_t db_rules_edition(struct db *db)
{
    return DB_RUN(db, "SELECT edition FROM rulebook");
}

static int64_t next_edition(struct db *db)
{
    return DB_RUN(db, "UPDATE rulebook SET edition = edition + 1 RETURNING edition");
}

int64_t db_rules_count(struct db *db, int64_t edition)
{
    return DB_RUN(db,
                  "SELECT count(*) FROM rules"
                  " WHERE added_in <= ?1 AND (ended_in IS NULL OR ended_in > ?1)",
                  db_integer(edition));
}

void db_rules_each(struct db *db, int64_t edition,
                   void (*visit)(void *context, const struct rule_row *row), void *context)
{
    struct query *query = DB_QUERY(
        db,
        "SELECT id, kind, scope, value, reason, created_at, expires_at, refusals FROM rules"
        " WHERE added_in <= ?1 AND (ended_in IS NULL OR ended_in > ?1) ORDER BY id",
        db_integer(edition));
    while (query_next(query))
        visit(context, &(struct rule_row){query_integer(query, 0), query_text(query, 1),
                                          query_text(query, 2), query_text(query, 3),
                                          query_text(query, 4), query_integer(query, 5),
                                          query_integer(query, 6), query_integer(query, 7)});
}

int64_t db_rules_add(struct db *db, const struct rule_row *row)
{
    const int64_t edition = next_edition(db);
    return DB_RUN(db,
                  "INSERT INTO rules (kind, scope, value, reason, created_at, expires_at, added_in)"
                  " VALUES (?, ?, ?, ?, ?, nullif(?, 0), ?) RETURNING id",
                  db_text(row->kind), db_text(row->scope), db_text(row->value),
                  db_text(row->reason), db_integer(row->created_at), db_integer(row->expires_at),
                  db_integer(edition));
}

bool db_rules_end(struct db *db, int64_t id, int64_t wall)
{
    if (!DB_RUN(db, "SELECT 1 FROM rules WHERE id = ? AND ended_in IS NULL", db_integer(id)))
        return false;
    const int64_t edition = next_edition(db);
    DB_RUN(db, "UPDATE rules SET ended_in = ?, ended_at = ? WHERE id = ?", db_integer(edition),
           db_integer(wall), db_integer(id));
    return true;
}

void db_rules_end_expired(struct db *db, int64_t wall)
{
    const int64_t edition = next_edition(db);
    DB_RUN(db,
           "UPDATE rules SET ended_in = ?1, ended_at = ?2"
           " WHERE ended_in IS NULL AND expires_at <= ?2",
           db_integer(edition), db_integer(wall));
}

void db_rules_add_refusals(struct db *db, int64_t id, int64_t refusals)
{
    DB_RUN(db, "UPDATE rules SET refusals = refusals + ? WHERE id = ?", db_integer(refusals),
           db_integer(id));
}

void db_rules_drop_ended_before(struct db *db, int64_t wall)
{
    DB_RUN(db, "DELETE FROM rules WHERE ended_at < ?", db_integer(wall));
}

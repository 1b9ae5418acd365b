#include "db/engine.h"
#include "db/postgres/postgres.h"
#include "db/sqlite/sqlite.h"

#include <string.h>

enum {
    PROBE_BYTES = 64 * 1024,
};

bool db_is_shared(const char *location)
{
    return postgres_is_url(location);
}

struct problem db_check_shared(const char *location)
{
    return postgres_check_url(location);
}

const char *db_describe(struct arena *arena, const char *location)
{
    return db_is_shared(location) ? postgres_describe_url(arena, location) : location;
}

struct problem db_open_writer(const char *location, struct db **db)
{
    return db_is_shared(location) ? postgres_open_writer(location, db)
                                  : sqlite_open_writer(location, db);
}

struct problem db_open_reader(const char *location, struct db **db)
{
    if (!db_is_shared(location))
        return sqlite_open_reader(location, db);
    *db = postgres_open(location);
    return NO_PROBLEM;
}

void db_close(struct db *db)
{
    if (db)
        db->engine->close(db);
}

void db_begin(struct db *db)
{
    db->engine->begin(db, db->is_writer);
}

void db_begin_reading(struct db *db)
{
    db->engine->begin(db, false);
}

struct problem db_commit(struct db *db)
{
    return db->engine->commit(db);
}

bool db_refresh(struct db *db)
{
    if (db_has_failed(db))
        return false;
    const struct problem failure = db_commit(db);
    db_begin(db);
    db_fail(db, failure);
    return !db_has_failed(db);
}

static void await(struct db *db)
{
    if (db->engine->await)
        db->engine->await(db);
}

bool db_changed(struct db *db)
{
    await(db);
    return db->engine->changed(db);
}

int64_t db_changes(struct db *db)
{
    await(db);
    return db_has_failed(db) ? 0 : db->engine->changes(db);
}

void db_fail(struct db *db, struct problem failure)
{
    if (!db_has_failed(db))
        db->failure = failure;
}

void db_fail_damaged(struct db *db, const char *what)
{
    db_fail(db, problem_of(PROBLEM_UNAVAILABLE, "the database holds a damaged %s" DB_ADVICE, what));
}

struct problem db_failure(struct db *db)
{
    await(db);
    return db->failure;
}

struct problem db_take_failure(struct db *db)
{
    const struct problem failure = db_failure(db);
    db->failure = NO_PROBLEM;
    return failure;
}

void db_script(struct db *db, const char *sql)
{
    if (!db_has_failed(db))
        db->engine->script(db, sql);
}

struct query *db_query(struct db *db, const char *sql, const struct db_value *values)
{
    return db->engine->query(db, sql, values);
}

void db_append(struct db *db, const char *sql, const struct db_value *values)
{
    if (db->engine->append)
        db->engine->append(db, sql, values);
    else
        query_finish(db_query(db, sql, values));
}

bool query_next(struct query *query)
{
    return !db_has_failed(query->db) && query->db->engine->next(query);
}

int64_t query_finish(struct query *query)
{
    int64_t last = 0;
    while (query_next(query))
        last = query_integer(query, 0);
    return last;
}

bool query_is_null(struct query *query, int column)
{
    return query->db->engine->is_null(query, column);
}

int64_t query_integer(struct query *query, int column)
{
    return query->db->engine->integer(query, column);
}

const char *query_text(struct query *query, int column)
{
    return query->db->engine->text(query, column);
}

struct span query_blob(struct query *query, int column)
{
    return query->db->engine->blob(query, column);
}

struct secret db_secret(struct db *db, const struct secret *fresh)
{
    struct secret secret = *fresh;
    struct query *query = DB_QUERY(db, "SELECT secret FROM server WHERE length(secret) = 16");
    if (query_next(query))
        memcpy(secret.bytes, query_blob(query, 0).data, sizeof secret.bytes);
    else
        DB_RUN(db, "INSERT INTO server VALUES (1, ?)", db_blob(fresh->bytes, sizeof fresh->bytes));
    return secret;
}

void db_probe(struct db *db)
{
    static const char filler[PROBE_BYTES];
    DB_RUN(db, "INSERT INTO probe VALUES (?)", db_blob(filler, sizeof filler));
    DB_RUN(db, "DELETE FROM probe");
}

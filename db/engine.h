/* What db/sqlite/ and db/postgres/ each implement. For the files of db/ alone. */
#pragma once

#include "db/query.h"

/* Each engine's connection and query start with these. */
struct db {
    const struct engine *engine;
    bool is_writer;
    struct problem failure;
};

struct query {
    struct db *db;
};

/* db.h and query.h describe these functions. */
struct engine {
    void (*close)(struct db *db);
    void (*begin)(struct db *db, bool writes);
    struct problem (*commit)(struct db *db);
    /* Optional. Waits for the outcome of all statements so far. */
    void (*await)(struct db *db);
    bool (*changed)(const struct db *db);
    int64_t (*changes)(const struct db *db);
    void (*script)(struct db *db, const char *sql);
    struct query *(*query)(struct db *db, const char *sql, const struct db_value *values);
    void (*append)(struct db *db, const char *sql, const struct db_value *values); /* optional */
    bool (*next)(struct query *query);
    bool (*is_null)(struct query *query, int column);
    int64_t (*integer)(struct query *query, int column);
    const char *(*text)(struct query *query, int column);
    struct span (*blob)(struct query *query, int column);
};

static inline bool db_has_failed(const struct db *db)
{
    return db->failure.code != PROBLEM_NONE;
}

/* The statement wrapper, for the files of db/ alone:
 *
 *     struct query *query = DB_QUERY(db, "SELECT shown FROM names WHERE id = ?", db_integer(id));
 *     while (query_next(query))
 *         use(query_text(query, 0));
 *
 * A statement is prepared once and found again by the address of its SQL, so that must be a
 * constant, and a query cannot be nested in itself. Bound texts and blobs are not copied. A query
 * that is left before its last row is reset by its next use or by the commit.
 *
 * The SQL must mean the same to SQLite and to PostgreSQL. Parameters are ? or ?N, and each keeps
 * its kind from use to use. PostgreSQL sends all rows at once, so a long list is read in pages. A
 * statement without rows costs it no round trip, unless db_changes() follows. */
#pragma once

#include "db/db.h"

struct query;

struct db_value {
    enum {
        DB_VALUES_END,
        DB_VALUE_INTEGER,
        DB_VALUE_NULL_INTEGER,
        DB_VALUE_TEXT,
        DB_VALUE_BLOB,
    } kind;
    union {
        int64_t integer;
        struct span bytes; /* NULL data binds NULL */
    };
};

static inline struct db_value db_integer(int64_t integer)
{
    return (struct db_value){DB_VALUE_INTEGER, {.integer = integer}};
}

static inline struct db_value db_optional_integer(const int64_t *integer)
{
    return integer ? db_integer(*integer) : (struct db_value){DB_VALUE_NULL_INTEGER, {0}};
}

static inline struct db_value db_text(const char *text)
{
    return (struct db_value){DB_VALUE_TEXT, {.bytes = text ? span_of(text) : (struct span){0}}};
}

static inline struct db_value db_blob(const void *bytes, size_t length)
{
    return (struct db_value){DB_VALUE_BLOB, {.bytes = {bytes, length}}};
}

struct query *db_query(struct db *db, const char *sql, const struct db_value *values);
/* Runs the query to its end, and gives the first column of its last row, or 0. */
int64_t query_finish(struct query *query);

#define DB_QUERY(db, ...) DB_QUERY_ENDED(db, __VA_ARGS__, {DB_VALUES_END, {0}})
#define DB_QUERY_ENDED(db, sql, ...) db_query(db, "" sql, (const struct db_value[]){__VA_ARGS__})
#define DB_RUN(db, ...) query_finish(DB_QUERY(db, __VA_ARGS__))

/* Like DB_RUN(), for a statement that is just "INSERT INTO table VALUES (?, ...)" and often runs
 * many times in a row. PostgreSQL then gets all those rows as one statement. */
#define DB_APPEND(db, ...) DB_APPEND_ENDED(db, __VA_ARGS__, {DB_VALUES_END, {0}})
#define DB_APPEND_ENDED(db, sql, ...) db_append(db, "" sql, (const struct db_value[]){__VA_ARGS__})
void db_append(struct db *db, const char *sql, const struct db_value *values);

bool query_next(struct query *query);

/* Texts and blobs last until the next row. A NULL text is NULL, and so is a NULL blob's data. */
bool query_is_null(struct query *query, int column);
int64_t query_integer(struct query *query, int column);
const char *query_text(struct query *query, int column);
struct span query_blob(struct query *query, int column);

/* Rows that the last INSERT, UPDATE or DELETE touched. */
int64_t db_changes(struct db *db);

/* Runs several statements that take no values. */
void db_script(struct db *db, const char *sql);

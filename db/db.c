#include "base/buffer.h"
#include "base/table.h"
#include "db/migrate.h"
#include "db/query.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    BUSY_MILLISECONDS = 5000,
};

struct query {
    struct db *db;
    sqlite3_stmt *statement;
};

struct db {
    sqlite3 *connection;
    bool writer;
    bool no_index;        /* the file of the write-ahead log's index could not be made */
    struct table queries; /* by the address of their SQL */
    struct problem failure;
    int64_t changes_at_begin;
};

static void fail(struct db *db)
{
    if (db->failure.code)
        return;
    const int code = sqlite3_errcode(db->connection);
    const int reason =
        code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? sqlite3_system_errno(db->connection) : 0;
    const char *message = sqlite3_errmsg(db->connection);
    const int extended = sqlite3_extended_errcode(db->connection);
    db->no_index |= extended == SQLITE_IOERR_SHMOPEN || extended == SQLITE_IOERR_SHMSIZE;
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)
        db->failure =
            problem_of(PROBLEM_UNAVAILABLE, "the database is damaged (%s)" DB_ADVICE, message);
    else if (code == SQLITE_CONSTRAINT || code == SQLITE_MISMATCH || code == SQLITE_RANGE ||
             code == SQLITE_MISUSE)
        db->failure = problem_of(PROBLEM_INTERNAL, "%s", message);
    else
        db->failure = problem_of(PROBLEM_UNAVAILABLE, "%s%s%s", message, reason ? ": " : "",
                                 reason ? strerror(reason) : "");
}

void db_fail_damaged(struct db *db, const char *what)
{
    if (!db->failure.code)
        db->failure =
            problem_of(PROBLEM_UNAVAILABLE, "the database holds a damaged %s" DB_ADVICE, what);
}

struct problem db_take_failure(struct db *db)
{
    const struct problem failure = db->failure;
    db->failure = NO_PROBLEM;
    return failure;
}

static bool has_failed(const struct db *db)
{
    return db->failure.code != PROBLEM_NONE;
}

void db_script(struct db *db, const char *sql)
{
    if (!has_failed(db) && sqlite3_exec(db->connection, sql, NULL, NULL, NULL) != SQLITE_OK)
        fail(db);
}

/* SQLite takes any name that starts with "file:" for a URI, so every path is given as one. */
static const char *uri_of(struct buffer *uri, const char *path, const char *parameters)
{
    buffer_add_text(uri, "file:");
    for (; *path; path++)
        buffer_format(uri, "%%%02x", (unsigned char)*path);
    buffer_add_text(uri, parameters);
    return buffer_text(uri);
}

static struct problem open_connection(const char *path, int mode, const char *parameters,
                                      struct db **opened, bool *no_index)
{
    struct db *db = memory_alloc(1, sizeof *db);
    db->writer = mode & SQLITE_OPEN_READWRITE;
    struct buffer uri = {0};
    if (sqlite3_open_v2(uri_of(&uri, path, parameters), &db->connection,
                        mode | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI, NULL) != SQLITE_OK)
        fail(db);
    else if (db->writer && sqlite3_db_readonly(db->connection, "main"))
        db->failure = problem_of(PROBLEM_UNAVAILABLE, "it is read-only for this user");
    buffer_free(&uri);
    sqlite3_busy_timeout(db->connection, BUSY_MILLISECONDS);
    db_script(db, "PRAGMA temp_store = MEMORY");

    const struct problem problem =
        mode & SQLITE_OPEN_CREATE && !has_failed(db) ? db_migrate(db, path) : db->failure;
    *no_index = db->no_index;
    if (problem.code) {
        db_close(db);
        return problem_of(problem.code, "cannot open %s: %s", path, problem.detail);
    }
    *opened = db;
    return NO_PROBLEM;
}

struct problem db_open_writer(const char *path, struct db **db)
{
    /* It holds keys, and SQLite would let everybody read it. Its other files copy the mode. */
    const int fresh = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fresh >= 0)
        close(fresh);
    const int mode = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
    bool no_index;
    const struct problem problem = open_connection(path, mode, "", db, &no_index);
    /* With no room for the write-ahead log's index, SQLite can keep it in memory. Other processes,
     * such as a backup, are then locked out until the connection closes. */
    return no_index ? open_connection(path, mode, "?vfs=unix-excl", db, &no_index) : problem;
}

struct problem db_open_reader(const char *path, struct db **db)
{
    return open_connection(path, SQLITE_OPEN_READONLY, "", db, &(bool){0});
}

struct problem db_open_immutable(const char *path, struct db **db)
{
    return open_connection(path, SQLITE_OPEN_READONLY, "?immutable=1", db, &(bool){0});
}

struct problem db_open_scratch(const char *path, struct db **db)
{
    TRY(open_connection(path, SQLITE_OPEN_READWRITE, "", db, &(bool){0}));
    db_script(*db, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA secure_delete = 0");
    return NO_PROBLEM;
}

struct problem db_copy(struct db *db, const char *path)
{
    struct buffer uri = {0};
    DB_RUN(db, "VACUUM INTO ?", db_text(uri_of(&uri, path, "")));
    buffer_free(&uri);
    const struct problem problem = db_take_failure(db);
    if (problem.code)
        return problem_of(problem.code, "cannot copy the database to %s: %s", path, problem.detail);
    return NO_PROBLEM;
}

void db_close(struct db *db)
{
    if (!db)
        return;
    TABLE_EACH (slot, &db->queries)
        sqlite3_finalize(((struct query *)slot->pointer)->statement);
    table_free_with_values(&db->queries);
    sqlite3_close(db->connection);
    free(db);
}

void db_begin(struct db *db)
{
    db->changes_at_begin = sqlite3_total_changes64(db->connection);
    if (db->writer)
        DB_RUN(db, "BEGIN IMMEDIATE");
    else
        DB_RUN(db, "BEGIN");
}

struct problem db_commit(struct db *db)
{
    /* A statement that is still open would hold on to the write-ahead log. */
    for (sqlite3_stmt *each = NULL; (each = sqlite3_next_stmt(db->connection, each));)
        if (sqlite3_stmt_busy(each))
            sqlite3_reset(each);
    DB_RUN(db, "COMMIT");
    const struct problem problem = db->failure;
    if (problem.code) {
        db->failure = NO_PROBLEM;
        sqlite3_exec(db->connection, "ROLLBACK", NULL, NULL, NULL);
        /* On a full disk, this lets the next transaction write over the log from its start. */
        if (db->writer)
            sqlite3_wal_checkpoint_v2(db->connection, NULL, SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
    }
    return problem;
}

bool db_refresh(struct db *db)
{
    if (db->failure.code)
        return false;
    const struct problem failure = db_commit(db);
    db_begin(db);
    if (failure.code)
        db->failure = failure;
    return !db->failure.code;
}

bool db_changed(const struct db *db)
{
    return sqlite3_total_changes64(db->connection) != db->changes_at_begin;
}

int64_t db_changes(const struct db *db)
{
    return has_failed(db) ? 0 : sqlite3_changes64(db->connection);
}

static int bind(sqlite3_stmt *statement, int index, const struct db_value *value)
{
    switch (value->kind) {
    case DB_VALUE_INTEGER:
        return sqlite3_bind_int64(statement, index, value->integer);
    case DB_VALUE_TEXT:
        return sqlite3_bind_text64(statement, index, value->bytes.data, value->bytes.length,
                                   SQLITE_STATIC, SQLITE_UTF8);
    default:
        return sqlite3_bind_blob64(statement, index, value->bytes.data, value->bytes.length,
                                   SQLITE_STATIC);
    }
}

struct query *db_query(struct db *db, const char *sql, const struct db_value *values)
{
    struct query *query = table_pointer(&db->queries, (uintptr_t)sql);
    if (!query) {
        query = memory_alloc(1, sizeof *query);
        query->db = db;
        table_set_pointer(&db->queries, (uintptr_t)sql, query);
    }
    if (has_failed(db))
        return query;
    sqlite3_reset(query->statement);
    if (!query->statement && sqlite3_prepare_v3(db->connection, sql, -1, SQLITE_PREPARE_PERSISTENT,
                                                &query->statement, NULL) != SQLITE_OK)
        fail(db);
    for (int i = 0; values[i].kind != DB_VALUES_END && !has_failed(db); i++)
        if (bind(query->statement, i + 1, &values[i]) != SQLITE_OK)
            fail(db);
    return query;
}

bool query_next(struct query *query)
{
    if (has_failed(query->db))
        return false;
    const int result = sqlite3_step(query->statement);
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        fail(query->db);
    return result == SQLITE_ROW;
}

int64_t query_finish(struct query *query)
{
    int64_t last = 0;
    while (query_next(query))
        last = query_integer(query, 0);
    return last;
}

int64_t query_integer(struct query *query, int column)
{
    return sqlite3_column_int64(query->statement, column);
}

const char *query_text(struct query *query, int column)
{
    return (const char *)sqlite3_column_text(query->statement, column);
}

struct span query_blob(struct query *query, int column)
{
    const char *bytes = sqlite3_column_blob(query->statement, column);
    return (struct span){bytes, (size_t)sqlite3_column_bytes(query->statement, column)};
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
    DB_RUN(db, "INSERT INTO probe VALUES (zeroblob(65536))");
    DB_RUN(db, "DELETE FROM probe");
}

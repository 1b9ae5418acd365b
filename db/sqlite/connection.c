#include "base/buffer.h"
#include "base/table.h"
#include "db/engine.h"
#include "db/sqlite/migrate.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    BUSY_MILLISECONDS = 5000,
};

struct sqlite_query {
    struct query query; /* first */
    sqlite3_stmt *statement;
};

struct sqlite {
    struct db db; /* first */
    sqlite3 *connection;
    bool no_index;        /* the file of the write-ahead log's index could not be made */
    struct table queries; /* by the address of their SQL */
    int64_t changes_at_begin;
};

static sqlite3 *connection_of(const struct db *db)
{
    return ((const struct sqlite *)db)->connection;
}

static sqlite3_stmt *statement_of(const struct query *query)
{
    return ((const struct sqlite_query *)query)->statement;
}

static void fail(struct db *db)
{
    if (db_has_failed(db))
        return;
    sqlite3 *connection = connection_of(db);
    const int code = sqlite3_errcode(connection);
    const int reason =
        code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? sqlite3_system_errno(connection) : 0;
    const char *message = sqlite3_errmsg(connection);
    const int extended = sqlite3_extended_errcode(connection);
    ((struct sqlite *)db)->no_index |=
        extended == SQLITE_IOERR_SHMOPEN || extended == SQLITE_IOERR_SHMSIZE;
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

static void run_script(struct db *db, const char *sql)
{
    if (sqlite3_exec(connection_of(db), sql, NULL, NULL, NULL) != SQLITE_OK)
        fail(db);
}

static void close_connection(struct db *db)
{
    struct sqlite *sqlite = (struct sqlite *)db;
    TABLE_EACH (slot, &sqlite->queries)
        sqlite3_finalize(statement_of(slot->pointer));
    table_free_with_values(&sqlite->queries);
    sqlite3_close(sqlite->connection);
    free(sqlite);
}

static void begin(struct db *db, bool writes)
{
    ((struct sqlite *)db)->changes_at_begin = sqlite3_total_changes64(connection_of(db));
    if (writes)
        DB_RUN(db, "BEGIN IMMEDIATE");
    else
        DB_RUN(db, "BEGIN");
}

static struct problem commit(struct db *db)
{
    sqlite3 *connection = connection_of(db);
    /* A statement that is still open would hold on to the write-ahead log. */
    for (sqlite3_stmt *each = NULL; (each = sqlite3_next_stmt(connection, each));)
        if (sqlite3_stmt_busy(each))
            sqlite3_reset(each);
    DB_RUN(db, "COMMIT");
    const struct problem problem = db_take_failure(db);
    if (problem.code) {
        sqlite3_exec(connection, "ROLLBACK", NULL, NULL, NULL);
        /* On a full disk, this lets the next transaction write over the log from its start. */
        if (db->is_writer)
            sqlite3_wal_checkpoint_v2(connection, NULL, SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
    }
    return problem;
}

static bool has_changed(const struct db *db)
{
    return sqlite3_total_changes64(connection_of(db)) !=
           ((const struct sqlite *)db)->changes_at_begin;
}

static int64_t count_changes(const struct db *db)
{
    return sqlite3_changes64(connection_of(db));
}

static int bind(sqlite3_stmt *statement, int index, const struct db_value *value)
{
    switch (value->kind) {
    case DB_VALUE_INTEGER:
        return sqlite3_bind_int64(statement, index, value->integer);
    case DB_VALUE_NULL_INTEGER:
        return sqlite3_bind_null(statement, index);
    case DB_VALUE_TEXT:
        return sqlite3_bind_text64(statement, index, value->bytes.data, value->bytes.length,
                                   SQLITE_STATIC, SQLITE_UTF8);
    default:
        return sqlite3_bind_blob64(statement, index, value->bytes.data, value->bytes.length,
                                   SQLITE_STATIC);
    }
}

static struct query *start_query(struct db *db, const char *sql, const struct db_value *values)
{
    struct sqlite *sqlite = (struct sqlite *)db;
    struct sqlite_query *query = table_pointer(&sqlite->queries, (uintptr_t)sql);
    if (!query) {
        query = memory_alloc(1, sizeof *query);
        query->query.db = db;
        table_set_pointer(&sqlite->queries, (uintptr_t)sql, query);
    }
    if (db_has_failed(db))
        return &query->query;
    sqlite3_reset(query->statement);
    if (!query->statement &&
        sqlite3_prepare_v3(sqlite->connection, sql, -1, SQLITE_PREPARE_PERSISTENT,
                           &query->statement, NULL) != SQLITE_OK)
        fail(db);
    for (int i = 0; values[i].kind != DB_VALUES_END && !db_has_failed(db); i++)
        if (bind(query->statement, i + 1, &values[i]) != SQLITE_OK)
            fail(db);
    return &query->query;
}

static bool next_row(struct query *query)
{
    const int result = sqlite3_step(statement_of(query));
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        fail(query->db);
    return result == SQLITE_ROW;
}

static bool is_null(struct query *query, int column)
{
    return sqlite3_column_type(statement_of(query), column) == SQLITE_NULL;
}

static int64_t read_integer(struct query *query, int column)
{
    return sqlite3_column_int64(statement_of(query), column);
}

static const char *read_text(struct query *query, int column)
{
    return (const char *)sqlite3_column_text(statement_of(query), column);
}

static struct span read_blob(struct query *query, int column)
{
    const char *bytes = sqlite3_column_blob(statement_of(query), column);
    return (struct span){bytes, (size_t)sqlite3_column_bytes(statement_of(query), column)};
}

static const struct engine engine = {
    .close = close_connection,
    .begin = begin,
    .commit = commit,
    .changed = has_changed,
    .changes = count_changes,
    .script = run_script,
    .query = start_query,
    .next = next_row,
    .is_null = is_null,
    .integer = read_integer,
    .text = read_text,
    .blob = read_blob,
};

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
    struct sqlite *sqlite = memory_alloc(1, sizeof *sqlite);
    struct db *db = &sqlite->db;
    *db = (struct db){&engine, mode & SQLITE_OPEN_READWRITE};
    struct buffer uri = {0};
    if (sqlite3_open_v2(uri_of(&uri, path, parameters), &sqlite->connection,
                        mode | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI, NULL) != SQLITE_OK)
        fail(db);
    else if (db->is_writer && sqlite3_db_readonly(sqlite->connection, "main"))
        db->failure = problem_of(PROBLEM_UNAVAILABLE, "it is read-only for this user");
    buffer_free(&uri);
    sqlite3_busy_timeout(sqlite->connection, BUSY_MILLISECONDS);
    db_script(db, "PRAGMA temp_store = MEMORY");

    const struct problem problem =
        mode & SQLITE_OPEN_CREATE && !db_has_failed(db) ? db_migrate(db, path) : db->failure;
    *no_index = sqlite->no_index;
    if (problem.code) {
        db_close(db);
        return problem_of(problem.code, "cannot open %s: %s", path, problem.detail);
    }
    *opened = db;
    return NO_PROBLEM;
}

struct problem sqlite_open_writer(const char *path, struct db **db)
{
    /* It holds keys, and SQLite would let everybody read it. Its other files copy the mode. */
    const int fresh = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fresh >= 0)
        close(fresh);
    const int mode = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
    bool no_index;
    const struct problem problem = open_connection(path, mode, "", db, &no_index);
    /* With no room for the write-ahead log's index, SQLite can keep it in memory. Other processes
     * are then locked out until the connection closes, so a backup needs db_pin(). */
    return no_index ? open_connection(path, mode, "?vfs=unix-excl", db, &no_index) : problem;
}

struct problem sqlite_open_reader(const char *path, struct db **db)
{
    return open_connection(path, SQLITE_OPEN_READONLY, "", db, &(bool){0});
}

struct problem db_open_immutable(const char *path, struct db **db)
{
    return open_connection(path, SQLITE_OPEN_READONLY, "?immutable=1", db, &(bool){0});
}

bool db_is_locked(const char *path)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    struct flock lock = {.l_type = F_RDLCK};
    const bool is_locked = fcntl(file, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    close(file);
    return is_locked;
}

/* A checkpoint writes nothing to the file that is newer than what an open reader sees. */
struct problem db_pin(const char *path, struct db **pin)
{
    struct db *db = NULL;
    const struct problem failure =
        open_connection(path, SQLITE_OPEN_READWRITE, "", &db, &(bool){0});
    if (!db)
        return failure;
    sqlite3_db_config(connection_of(db), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    struct query *query = DB_QUERY(db, "PRAGMA wal_checkpoint(PASSIVE)");
    /* The columns are whether it was blocked, the log's pages, and those now in the file. */
    const bool is_whole = query_next(query) && !query_integer(query, 0) &&
                          query_integer(query, 1) == query_integer(query, 2);
    query_finish(query);
    if (!is_whole)
        db_fail(db, problem_of(PROBLEM_TOO_SOON, "a long read is under way"));
    db_begin_reading(db);
    DB_RUN(db, "SELECT count(*) FROM sqlite_schema");
    const struct problem problem = db_failure(db);
    if (problem.code)
        db_close(db);
    else
        *pin = db;
    return problem;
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

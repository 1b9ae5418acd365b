/* Transactions and rows, on top of connection.h. */
#include "base/big_endian.h"
#include "base/clock.h"
#include "db/postgres/connection.h"
#include "db/postgres/postgres.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Longer than take_write_lock() waits. */
#define PATIENCE (20 * SECOND)

enum {
    MAX_GATHERED = 256,
};

static struct postgres *postgres_of(struct db *db)
{
    return (struct postgres *)db;
}

static void begin(struct db *db, bool writes)
{
    postgres_of(db)->to_begin = writes ? BEGIN_LOCKED : BEGIN_READING;
    postgres_of(db)->changed = false;
}

void postgres_begin_unlocked(struct db *db)
{
    postgres_of(db)->to_begin = BEGIN_UNLOCKED;
}

/* Comes before each statement. */
static void connect_and_begin(struct postgres *postgres)
{
    struct db *db = &postgres->db;
    const int to_begin = (int)postgres->to_begin;
    postgres->to_begin = BEGIN_NOTHING;
    postgres_connect(postgres);
    if (to_begin == BEGIN_NOTHING || db_has_failed(db))
        return;
    postgres->in_transaction = true;
    if (to_begin == BEGIN_READING)
        DB_QUERY(db, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
    else
        DB_QUERY(db, "BEGIN ISOLATION LEVEL READ COMMITTED");
    if (to_begin == BEGIN_LOCKED)
        DB_QUERY(db, "SELECT take_write_lock()");
}

static struct statement *statement_for(struct postgres *postgres, const char *sql)
{
    struct statement *statement = table_pointer(&postgres->statements, (uintptr_t)sql);
    if (!statement) {
        statement = memory_alloc(1, sizeof *statement);
        statement->query.db = &postgres->db;
        statement->has_rows = strncmp(sql, "SELECT", 6) == 0 || strncmp(sql, "FETCH", 5) == 0 ||
                              strstr(sql, " RETURNING ");
        snprintf(statement->name, sizeof statement->name, "%zu", postgres->statements.count);
        table_set_pointer(&postgres->statements, (uintptr_t)sql, statement);
    }
    return statement;
}

static void send_gathered(struct postgres *postgres)
{
    const char *sql = postgres->gathered_sql;
    if (!sql)
        return;
    postgres->gathered_sql = NULL;
    const char *values = strstr(sql, "VALUES ");
    struct buffer text = {0};
    buffer_format(&text, "%.*sSELECT * FROM unnest%s", (int)(values - sql), sql,
                  values + strlen("VALUES "));
    struct parameters parameters = {0};
    gathered_rows_finish(&postgres->gathered, &parameters);
    postgres_send(postgres, statement_for(postgres, sql), buffer_text(&text), &parameters);
    gathered_rows_free(&postgres->gathered);
    buffer_free(&text);
}

static void append(struct db *db, const char *sql, const struct db_value *values)
{
    struct postgres *postgres = postgres_of(db);
    if (postgres->gathered_sql != sql || postgres->gathered.count >= MAX_GATHERED) {
        send_gathered(postgres);
        connect_and_begin(postgres);
    }
    postgres->gathered_sql = sql;
    gathered_rows_add(&postgres->gathered, values);
}

static void clear_results(struct postgres *postgres)
{
    TABLE_EACH (slot, &postgres->statements) {
        struct statement *statement = slot->pointer;
        PQclear(statement->result);
        statement->result = NULL;
    }
}

static struct problem commit(struct db *db)
{
    struct postgres *postgres = postgres_of(db);
    postgres->to_begin = BEGIN_NOTHING;
    if (postgres->in_transaction)
        DB_QUERY(db, "COMMIT");
    const bool is_sent = postgres->in_transaction && !db_has_failed(db);
    struct problem problem = db_take_failure(db);
    if (problem.code && is_sent && !postgres->connection && db->is_writer)
        problem.code = PROBLEM_OUTCOME_UNKNOWN;
    if (problem.code && postgres->in_transaction && postgres->connection) {
        DB_QUERY(db, "ROLLBACK");
        if (db_take_failure(db).code)
            postgres_disconnect(postgres);
    }
    postgres->in_transaction = false;
    clear_results(postgres);
    return problem;
}

static void await(struct db *db)
{
    send_gathered(postgres_of(db));
    postgres_await(postgres_of(db));
}

static bool has_changed(const struct db *db)
{
    return ((const struct postgres *)db)->changed;
}

static int64_t count_changes(const struct db *db)
{
    return ((const struct postgres *)db)->changes;
}

static void run_script(struct db *db, const char *sql)
{
    send_gathered(postgres_of(db));
    connect_and_begin(postgres_of(db));
    postgres_run_script(postgres_of(db), sql);
}

static struct query *start_query(struct db *db, const char *sql, const struct db_value *values)
{
    struct postgres *postgres = postgres_of(db);
    struct statement *statement = statement_for(postgres, sql);
    send_gathered(postgres);
    connect_and_begin(postgres);
    struct parameters parameters = {0};
    parameters_fill(&parameters, values);
    postgres_send(postgres, statement, sql, &parameters);
    arena_free(&parameters.arena);
    statement->row = -1;
    return &statement->query;
}

static bool next_row(struct query *query)
{
    struct statement *statement = (struct statement *)query;
    if (!statement->has_rows)
        return false;
    if (statement->is_awaited)
        await(query->db);
    return !db_has_failed(query->db) && ++statement->row < PQntuples(statement->result);
}

static bool is_null(struct query *query, int column)
{
    const struct statement *statement = (const struct statement *)query;
    return column >= PQnfields(statement->result) ||
           PQgetisnull(statement->result, statement->row, column);
}

/* libpq ends every value with a zero. */
static struct span read_blob(struct query *query, int column)
{
    const struct statement *statement = (const struct statement *)query;
    if (is_null(query, column))
        return (struct span){0};
    return (struct span){PQgetvalue(statement->result, statement->row, column),
                         (size_t)PQgetlength(statement->result, statement->row, column)};
}

static const char *read_text(struct query *query, int column)
{
    return read_blob(query, column).data;
}

/* Also reads a boolean, and the shorter integers that constants and functions give. */
static int64_t read_integer(struct query *query, int column)
{
    const struct span bytes = read_blob(query, column);
    if (!bytes.length || bytes.length > sizeof(int64_t))
        return 0;
    const uint64_t sign = UINT64_C(1) << (8 * bytes.length - 1);
    return (int64_t)((big_endian_get(span_bytes(bytes), bytes.length) ^ sign) - sign);
}

static void close_connection(struct db *db)
{
    struct postgres *postgres = postgres_of(db);
    postgres_disconnect(postgres);
    clear_results(postgres);
    gathered_rows_free(&postgres->gathered);
    table_free_with_values(&postgres->statements);
    free(postgres->url);
    free(postgres);
}

static const struct engine engine = {
    .close = close_connection,
    .begin = begin,
    .commit = commit,
    .await = await,
    .changed = has_changed,
    .changes = count_changes,
    .script = run_script,
    .query = start_query,
    .append = append,
    .next = next_row,
    .is_null = is_null,
    .integer = read_integer,
    .text = read_text,
    .blob = read_blob,
};

struct db *postgres_open(const char *url)
{
    struct postgres *postgres = memory_alloc(1, sizeof *postgres);
    postgres->db.engine = &engine;
    postgres->url = memcpy(memory_alloc(strlen(url) + 1, 1), url, strlen(url) + 1);
    postgres->patience = PATIENCE;
    return &postgres->db;
}

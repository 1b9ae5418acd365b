/* Copies every table between SQLite and PostgreSQL. The SQLite file names the tables and columns,
 * so a migration needs no line here. */
#include "db/shared/transfer.h"
#include "db/postgres/connection.h"
#include "db/postgres/postgres.h"

#include <string.h>

enum {
    MAX_COLUMNS = 23,
    ROWS_PER_FETCH = 256,
};

struct copied_table {
    const char *name;
    const char *columns;
    const char *insert;
    size_t column_count;
    char types[MAX_COLUMNS]; /* the first letters of INTEGER, TEXT and BLOB */
    bool has_id;
};

/* A statement is found by the address of its SQL, so those made here must stay until both
 * connections have closed. */
struct transfer {
    struct arena *arena;
    struct db *file;
    struct db *shared;
    ARRAY_OF(struct copied_table) tables;
};

static const struct db_value no_values[] = {{DB_VALUES_END, {0}}};

static void describe_table(const struct transfer *transfer, struct copied_table *table)
{
    struct arena *arena = transfer->arena;
    const char *marks = "";
    struct query *query = DB_QUERY(
        transfer->file, "SELECT name, type, pk FROM pragma_table_info(?)", db_text(table->name));
    while (query_next(query) && table->column_count < MAX_COLUMNS) {
        const char *comma = table->column_count ? ", " : "";
        const char type = table->types[table->column_count++] = query_text(query, 1)[0];
        table->columns =
            arena_format(arena, "%s%s\"%s\"", table->columns, comma, query_text(query, 0));
        marks = arena_format(arena, "%s%s?", marks, comma);
        table->has_id |= type == 'I' && strcmp(query_text(query, 0), "id") == 0;
    }
    table->insert = arena_format(arena, "INSERT INTO \"%s\" (%s) VALUES (%s)", table->name,
                                 table->columns, marks);
}

static void list_tables(struct transfer *transfer)
{
    struct query *query =
        DB_QUERY(transfer->file, "SELECT name FROM sqlite_schema WHERE type = 'table'"
                                 " AND name NOT LIKE 'sqlite%' ORDER BY rowid");
    while (query_next(query)) {
        struct copied_table table = {arena_text(transfer->arena, query_text(query, 0)), ""};
        describe_table(transfer, &table);
        *ARENA_PUSH(transfer->arena, transfer->tables) = table;
    }
}

/* Returns how many rows there were. */
static size_t copy_rows(const struct copied_table *table, struct query *from, struct db *to)
{
    size_t count = 0;
    for (; !db_has_failed(to) && query_next(from); count++) {
        struct db_value values[MAX_COLUMNS + 1] = {0};
        for (int i = 0; i < (int)table->column_count; i++) {
            const bool is_null = query_is_null(from, i);
            if (table->types[i] == 'I') {
                values[i] =
                    db_optional_integer(is_null ? NULL : &(int64_t){query_integer(from, i)});
            } else if (table->types[i] == 'T') {
                values[i] = db_text(query_text(from, i));
            } else {
                const struct span bytes = query_blob(from, i);
                values[i] = db_blob(is_null || bytes.length ? bytes.data : "", bytes.length);
            }
        }
        query_finish(db_query(to, table->insert, values));
    }
    return count;
}

static void export_table(const struct transfer *transfer, const struct copied_table *table)
{
    struct arena *arena = transfer->arena;
    db_script(transfer->file, arena_format(arena, "DELETE FROM \"%s\"", table->name));
    db_script(transfer->shared,
              arena_format(arena, "DECLARE rows_of_%s CURSOR FOR SELECT %s FROM \"%s\"",
                           table->name, table->columns, table->name));
    const char *fetch =
        arena_format(arena, "FETCH %d FROM rows_of_%s", ROWS_PER_FETCH, table->name);
    while (copy_rows(table, db_query(transfer->shared, fetch, no_values), transfer->file))
        continue;
    /* The id of a deleted row is not given out again. */
    const int64_t last_id =
        table->has_id ? DB_RUN(transfer->shared,
                               "SELECT pg_sequence_last_value(pg_get_serial_sequence(?, 'id'))",
                               db_text(table->name))
                      : 0;
    DB_RUN(transfer->file, "DELETE FROM sqlite_sequence WHERE name = ?", db_text(table->name));
    if (last_id)
        DB_RUN(transfer->file, "INSERT INTO sqlite_sequence VALUES (?, ?)", db_text(table->name),
               db_integer(last_id));
}

static void import_table(const struct transfer *transfer, const struct copied_table *table)
{
    struct arena *arena = transfer->arena;
    db_script(transfer->shared, arena_format(arena, "DELETE FROM \"%s\"", table->name));
    const char *select = arena_format(arena, "SELECT %s FROM \"%s\"", table->columns, table->name);
    copy_rows(table, db_query(transfer->file, select, no_values), transfer->shared);
    if (!table->has_id)
        return;
    const char *last = arena_format(arena, "SELECT max(id) FROM \"%s\"", table->name);
    const int64_t newest = query_finish(db_query(transfer->file, last, no_values));
    const int64_t given_out = DB_RUN(
        transfer->file, "SELECT seq FROM sqlite_sequence WHERE name = ?", db_text(table->name));
    if (newest || given_out)
        DB_RUN(transfer->shared, "SELECT setval(pg_get_serial_sequence(?, 'id'), ?)",
               db_text(table->name), db_integer(MAX(newest, given_out)));
}

static struct problem copy_tables(struct transfer *transfer,
                                  void (*copy)(const struct transfer *transfer,
                                               const struct copied_table *table),
                                  struct db **shared)
{
    db_begin(transfer->file);
    db_script(transfer->file, "PRAGMA defer_foreign_keys = ON");
    list_tables(transfer);
    for (size_t i = 0; i < transfer->tables.count; i++)
        copy(transfer, &transfer->tables.items[i]);
    const struct problem of_file = db_commit(transfer->file);
    const struct problem problem = db_failure(transfer->shared);
    *shared = problem.code || of_file.code ? NULL : transfer->shared;
    if (!*shared)
        TRY(postgres_give_up(transfer->shared, problem));
    return of_file;
}

struct problem db_export(struct arena *arena, const char *location, struct db *file,
                         struct db **shared)
{
    struct transfer transfer = {arena, file, postgres_open(location)};
    postgres_require_format((struct postgres *)transfer.shared);
    db_script(transfer.shared, "SET enable_seqscan = on");
    db_begin(transfer.shared);
    return copy_tables(&transfer, export_table, shared);
}

struct problem db_import(struct arena *arena, const char *location, struct db *file,
                         struct db **shared)
{
    struct transfer transfer = {arena, file, postgres_open(location)};
    postgres_begin_creating(transfer.shared);
    db_script(transfer.shared, "SET CONSTRAINTS ALL DEFERRED");
    return copy_tables(&transfer, import_table, shared);
}

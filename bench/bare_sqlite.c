/* The reference for the benchmark of durable reports: SQLite alone appends rows of 600 bytes, 64
 * per commit, with the same journal mode and `synchronous` as the server. Prints the rows per
 * second.
 *
 *     bare_sqlite FILE SECONDS */
#include "base/clock.h"
#include "base/text/span.h"

#include <sqlite3.h>
#include <stdio.h>
#include <string.h>

enum {
    ROW_BYTES = 600,
    ROWS_PER_COMMIT = 64,
};

static bool commit_rows(sqlite3 *db, sqlite3_stmt *insert)
{
    bool ok = sqlite3_exec(db, "BEGIN IMMEDIATE", NULL, NULL, NULL) == SQLITE_OK;
    for (int i = 0; ok && i < ROWS_PER_COMMIT; i++)
        ok = sqlite3_step(insert) == SQLITE_DONE && sqlite3_reset(insert) == SQLITE_OK;
    return ok && sqlite3_exec(db, "COMMIT", NULL, NULL, NULL) == SQLITE_OK;
}

int main(int argc, char **argv)
{
    int64_t seconds;
    if (argc != 3 || !span_to_integer(span_of(argv[2]), &seconds))
        return 2;
    char row[ROW_BYTES];
    memset(row, 'x', sizeof row);
    sqlite3 *db;
    sqlite3_stmt *insert = NULL;
    bool ok = sqlite3_open(argv[1], &db) == SQLITE_OK &&
              sqlite3_exec(db,
                           "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                           "CREATE TABLE IF NOT EXISTS rows (id INTEGER PRIMARY KEY, bytes BLOB)",
                           NULL, NULL, NULL) == SQLITE_OK &&
              sqlite3_prepare_v2(db, "INSERT INTO rows VALUES (NULL, ?)", -1, &insert, NULL) ==
                  SQLITE_OK &&
              sqlite3_bind_blob(insert, 1, row, sizeof row, SQLITE_STATIC) == SQLITE_OK;

    const int64_t start = clock_now(&system_clock).steady;
    int64_t rows = 0;
    int64_t elapsed = 1;
    for (; ok && elapsed < seconds * SECOND; rows += ROWS_PER_COMMIT) {
        ok = commit_rows(db, insert);
        elapsed = clock_now(&system_clock).steady - start;
    }
    if (ok)
        printf("%.0f\n", (double)rows * SECOND / (double)elapsed);
    else
        fprintf(stderr, "bare_sqlite: %s\n", sqlite3_errmsg(db));
    sqlite3_finalize(insert);
    sqlite3_close(db);
    return !ok;
}

#include "db/migrate.h"

#include "base/embedded.h"
#include "db/query.h"

#include <inttypes.h>
#include <stdio.h>

#define APPLICATION_ID 0x4d555354 /* "MUST" */

/* 0 for a file that is no migration. */
static int64_t number_of(const struct embedded_file *file)
{
    struct span path = span_of(file->path);
    int64_t number;
    return span_skip(&path, "db/migrations/") && span_take_digits(&path, &number) ? number : 0;
}

static struct problem read_version(struct db *db, int64_t newest, int64_t *version)
{
    /* Not db_begin(), which would take the write lock of a file that may not be ours. */
    DB_RUN(db, "BEGIN");
    const bool ours = DB_RUN(db, "PRAGMA application_id") == APPLICATION_ID;
    const bool empty = DB_RUN(db, "SELECT count(*) FROM sqlite_schema") == 0;
    *version = DB_RUN(db, "PRAGMA user_version");
    TRY(db_commit(db));
    if (!ours && !empty)
        return problem_of(PROBLEM_UNAVAILABLE, "it is not a Muster database");
    if (*version > newest)
        return problem_of(PROBLEM_UNAVAILABLE,
                          "a newer Muster wrote it: its format is %" PRId64
                          ", and this program knows formats up to %" PRId64,
                          *version, newest);
    return NO_PROBLEM;
}

struct problem db_migrate(struct db *db)
{
    int64_t newest = 0;
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        newest = MAX(newest, number_of(file));
    int64_t version;
    TRY(read_version(db, newest, &version));

    db_script(db, "PRAGMA journal_mode = WAL;"
                  "PRAGMA synchronous = FULL;"
                  "PRAGMA foreign_keys = ON;"
                  "PRAGMA secure_delete = FAST;"
                  "PRAGMA cache_size = -16384;"
                  "PRAGMA journal_size_limit = 16777216;");
    db_begin(db);
    if (version < newest) {
        for (const struct embedded_file *file = embedded_files; file->path; file++)
            if (number_of(file) > version)
                db_script(db, file->content.data);
        char stamp[96];
        snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %" PRId64,
                 APPLICATION_ID, newest);
        db_script(db, stamp);
    }
    return db_commit(db);
}

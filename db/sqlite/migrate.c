#include "db/sqlite/migrate.h"

#include "base/os/file.h"
#include "db/query.h"

#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <unistd.h>

struct problem db_format(struct db *db, enum db_kind kind, int64_t *version)
{
    /* Not db_begin(), which would take the write lock of a file that may not be ours. */
    DB_RUN(db, "BEGIN");
    const bool ours = DB_RUN(db, "PRAGMA application_id") == kind;
    const bool empty = DB_RUN(db, "SELECT count(*) FROM sqlite_schema") == 0;
    *version = DB_RUN(db, "PRAGMA user_version");
    TRY(db_commit(db));
    if (!ours && !empty)
        return problem_of(PROBLEM_UNAVAILABLE, "it is not a Muster database");
    return db_check_format(*version);
}

void db_set_kind(struct db *db, enum db_kind kind)
{
    char sql[64];
    snprintf(sql, sizeof sql, "PRAGMA application_id = %d", kind);
    db_script(db, sql);
}

static struct problem copy_atomically(struct db *db, const char *partial, char *path)
{
    TRY(file_replace(partial, span_of(""), 0600));
    TRY(db_copy(db, partial));
    TRY(file_sync(partial));
    return rename(partial, path) == 0 ? file_sync(dirname(path)) : file_problem("write", path);
}

static struct problem keep_old_format(struct db *db, const char *path, int64_t version)
{
    struct arena arena = {0};
    char *kept = arena_format(&arena, "%s.format-%" PRId64, path, version);
    const char *partial = arena_format(&arena, "%s.partial", kept);
    const struct problem problem = copy_atomically(db, partial, kept);
    unlink(partial);
    arena_free(&arena);
    if (problem.code)
        return problem_of(problem.code, "it is not upgraded without a copy: %s", problem.detail);
    return NO_PROBLEM;
}

struct problem db_migrate(struct db *db, const char *path)
{
    const int64_t newest = db_newest_format();
    int64_t version;
    TRY(db_format(db, DB_LIVE, &version));
    if (version > 0 && version < newest)
        TRY(keep_old_format(db, path, version));

    db_script(db, "PRAGMA journal_mode = WAL;"
                  "PRAGMA synchronous = FULL;"
                  "PRAGMA foreign_keys = ON;"
                  "PRAGMA secure_delete = FAST;"
                  "PRAGMA cache_size = -16384;"
                  "PRAGMA journal_size_limit = 16777216;");
    db_begin(db);
    if (version < newest) {
        db_run_migrations(db, DB_SQLITE_MIGRATIONS, version);
        char sql[96];
        snprintf(sql, sizeof sql, "PRAGMA user_version = %" PRId64, newest);
        db_set_kind(db, DB_LIVE);
        db_script(db, sql);
    }
    return db_commit(db);
}

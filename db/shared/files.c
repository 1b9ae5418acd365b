#include "db/shared/files.h"

#include "base/os/file.h"
#include "db/columns.h"
#include "db/postgres/locks.h"
#include "db/postgres/postgres.h"

#include <stdlib.h>

enum {
    PIECE_BYTES = 1024 * 1024,
};

void db_files_begin(struct db *db)
{
    postgres_begin_unlocked(db);
}

void db_files_lock(struct db *db)
{
    DB_RUN(db, "SET LOCAL lock_timeout = '15s'");
    /* This frees the lock of a server that has frozen. */
    DB_RUN(db, "SET LOCAL idle_in_transaction_session_timeout = '10min'");
    DB_RUN(db, "SELECT pg_advisory_xact_lock(" LOCK_OF_FILES ")");
}

static void add_pieces(struct db *db, const char *path, int file, const char *source)
{
    char *piece = memory_alloc(PIECE_BYTES, 1);
    size_t length = PIECE_BYTES;
    for (int64_t start = 0; length == PIECE_BYTES; start += PIECE_BYTES) {
        db_fail(db, file_read_at(file, source, start, piece, PIECE_BYTES, &length));
        if (db_failure(db).code || !length)
            break;
        DB_RUN(db, "INSERT INTO file_pieces VALUES (?, ?, ?)", db_text(path), db_integer(start),
               db_blob(piece, length));
    }
    free(piece);
}

void db_files_add(struct db *db, const char *path, const char *source, bool is_kept)
{
    int file;
    int64_t size = 0;
    db_fail(db, file_open(source, OPEN_TO_READ, &file));
    if (file >= 0)
        db_fail(db, file_size(file, source, &size));
    if (DB_RUN(db, "INSERT INTO files VALUES (?, ?, ? = 1) ON CONFLICT DO NOTHING RETURNING 1",
               db_text(path), db_integer(size), db_integer(is_kept)))
        add_pieces(db, path, file, source);
    file_close(file);
}

bool db_files_find(struct db *db, const char *path, struct stored_file *file)
{
    struct query *query =
        DB_QUERY(db, "SELECT size, kept FROM files WHERE path = ?", db_text(path));
    if (!query_next(query))
        return false;
    *file = (struct stored_file){path, query_integer(query, 0), query_integer(query, 1)};
    return true;
}

struct stored_files db_files_kept(struct db *db, struct arena *arena, const char *prefix)
{
    struct stored_files files = {0};
    struct query *query =
        DB_QUERY(db, "SELECT path, size FROM files WHERE kept AND starts_with(path, ?) ORDER BY 1",
                 db_text(prefix));
    while (query_next(query)) {
        const struct stored_file file = {column_copy(query, 0, arena), query_integer(query, 1),
                                         true};
        *ARENA_PUSH(arena, files) = file;
    }
    return files;
}

static struct problem copy_pieces(struct db *db, const struct stored_file *file, int out,
                                  const char *target)
{
    for (int64_t start = 0; start < file->size;) {
        struct query *query =
            DB_QUERY(db, "SELECT bytes FROM file_pieces WHERE path = ? AND start = ?",
                     db_text(file->path), db_integer(start));
        const struct span piece = query_next(query) ? query_blob(query, 0) : (struct span){0};
        if (!piece.length)
            db_fail_damaged(db, file->path);
        TRY(db_failure(db));
        TRY(file_write(out, target, piece));
        start += (int64_t)piece.length;
    }
    return NO_PROBLEM;
}

struct problem db_files_copy_out(struct db *db, const struct stored_file *file, const char *target)
{
    int out;
    TRY(file_create(target, 0600, &out));
    const struct problem problem = copy_pieces(db, file, out, target);
    file_close(out);
    return problem;
}

bool db_files_keep(struct db *db, const char *path)
{
    return DB_RUN(db, "UPDATE files SET kept = true WHERE path = ? RETURNING 1", db_text(path));
}

void db_files_delete(struct db *db, const char *path)
{
    DB_RUN(db, "DELETE FROM files WHERE path = ?", db_text(path));
}

void db_files_drop_abandoned(struct db *db)
{
    DB_RUN(db, "DELETE FROM files WHERE NOT kept AND written < now() - interval '1 day'");
}

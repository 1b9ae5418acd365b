#include "base/os/file.h"
#include "db/sqlite/backup.h"
#include "db/sqlite/migrate.h"
#include "server/backup/check.h"
#include "server/backup/checksum.h"
#include "server/backup/source.h"
#include "server/backup/writeback.h"
#include "server/control/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct backup_writer {
    struct arena arena;
    const char *folder;
    const char *partial;
    struct faults *faults;
    struct backup_summary *summary;
    struct db *db;
    const char *name; /* of the file that is being added */
};

static bool is_left_out(const char *name)
{
    static const char *const patterns[] = {
        FOLDER_LOCK,       FOLDER_RESTORING,           "releases/incoming",
        "releases/drafts", (FOLDER_CACHE "/releases"), "lost+found",
        "*.partial",       "*.partial-journal",
    };
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    return fnmatch(FOLDER_DATABASE "*", name, 0) == 0;
}

static struct problem add_piece(void *context, struct span piece)
{
    const struct backup_writer *writer = context;
    db_backup_add(writer->db, writer->name, piece);
    const struct problem problem = db_take_failure(writer->db);
    if (problem.code)
        return problem_of(problem.code, "cannot write %s: %s", writer->partial, problem.detail);
    return NO_PROBLEM;
}

static struct problem add_file(struct backup_writer *writer, const char *path, const char *name,
                               bool empty)
{
    writer->name = name;
    writer->summary->files++;
    if (empty)
        return add_piece(writer, span_of(""));
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return file_problem("read", path);
    const struct problem problem = file_stream(file, path, add_piece, writer);
    close(file);
    return problem;
}

/* Follows links, since the releases may have been moved to a larger disk. */
static struct problem add_folder(struct backup_writer *writer, const char *prefix)
{
    struct arena *arena = &writer->arena;
    struct file_names names;
    TRY(file_list(arena, arena_format(arena, "%s/%s", writer->folder, prefix), &names));
    for (size_t i = 0; i < names.count; i++) {
        const char *path = arena_format(arena, "%s/%s%s", writer->folder, prefix, names.items[i]);
        const char *name = path + strlen(writer->folder) + 1;
        struct stat status = {0};
        if (!is_left_out(name) && stat(path, &status) != 0 && errno != ENOENT)
            return file_problem("read", path);
        if (S_ISDIR(status.st_mode))
            TRY(add_folder(writer, arena_format(arena, "%s/", name)));
        /* Earlier backups in the data folder are skipped, unless one is a file of a release. */
        else if (S_ISREG(status.st_mode) &&
                 (strcmp(prefix, "releases/files/") == 0 || !checksum_is_backup(path)))
            TRY(add_file(writer, path, name, status.st_size == 0));
    }
    return NO_PROBLEM;
}

static struct problem copy_database(const struct backup_writer *writer)
{
    struct source source;
    TRY(source_open(writer->folder, &source));
    int64_t format;
    struct problem problem = db_format(source.db, DB_LIVE, &format);
    if (problem.code || !format)
        problem = problem_of(PROBLEM_UNAVAILABLE, "cannot back up %s/" FOLDER_DATABASE ": %s",
                             writer->folder, problem.code ? problem.detail : "it is empty");
    else
        problem = db_copy(source.db, writer->partial);
    source_close(&source);
    return problem;
}

struct problem backup_refuse_damaged(const char *what)
{
    return problem_of(PROBLEM_UNAVAILABLE,
                      "no backup was written, since %s is damaged: "
                      "--unchecked writes one all the same",
                      what);
}

static struct problem check_and_fill(struct backup_writer *writer)
{
    if (writer->faults)
        check_all(writer->db, writer->folder, writer->faults);
    if (writer->faults && writer->faults->count)
        return backup_refuse_damaged(writer->folder);
    db_begin(writer->db);
    db_backup_wrap(writer->db);
    TRY(add_folder(writer, ""));
    const struct problem problem = db_commit(writer->db);
    if (problem.code)
        return problem_of(problem.code, "cannot write %s: %s", writer->partial, problem.detail);
    return NO_PROBLEM;
}

/* The database is copied first. A release's files are stored before the database refers to them, so
 * the files that are added afterwards cover all that the copy needs. */
static struct problem write_partial(struct backup_writer *writer, const char *path)
{
    TRY(copy_database(writer));
    TRY(db_open_scratch(writer->partial, &writer->db));
    const struct problem problem = check_and_fill(writer);
    db_close(writer->db);
    TRY(problem);
    TRY(checksum_add(writer->partial, &writer->summary->content));
    TRY(file_sync(writer->partial));
    return rename(writer->partial, path) == 0 ? NO_PROBLEM : file_problem("write", path);
}

/* Replaces a partial file that a killed backup has left, but not one that is being written. */
static struct problem create_partial(const char *partial, const char *path, int *file)
{
    int leftover;
    if (file_lock(partial, LOCK_EX | LOCK_NB, &leftover).code == PROBLEM_ALREADY_EXISTS)
        return problem_of(PROBLEM_ALREADY_EXISTS, "another backup to %s is under way", path);
    if (leftover >= 0) {
        unlink(partial);
        close(leftover);
    }
    *file = open(partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (*file < 0)
        return file_problem("write", path);
    flock(*file, LOCK_EX);
    return NO_PROBLEM;
}

static struct problem write_atomically(struct backup_writer *writer, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 &&
        !(S_ISREG(status.st_mode) && (!status.st_size || checksum_is_backup(path))))
        return problem_of(PROBLEM_ALREADY_EXISTS,
                          "%s exists and is not a backup: name another file", path);
    int file = -1;
    TRY(create_partial(writer->partial, path, &file));
    struct writeback writeback;
    writeback_start(&writeback, file);
    const struct problem problem = write_partial(writer, path);
    writeback_stop(&writeback);
    if (problem.code) {
        unlink(writer->partial);
        unlink(arena_format(&writer->arena, "%s-journal", writer->partial));
    }
    close(file);
    return problem.code ? problem : file_sync(dirname(arena_text(&writer->arena, path)));
}

struct problem backup_write(const char *folder, const char *path, struct faults *faults,
                            struct backup_summary *summary)
{
    *summary = (struct backup_summary){0};
    struct backup_writer writer = {.folder = folder, .faults = faults, .summary = summary};
    writer.partial = arena_format(&writer.arena, "%s.partial", path);
    const int lock = check_lock_releases(folder);
    const struct problem problem = write_atomically(&writer, path);
    file_close(lock);
    arena_free(&writer.arena);
    return problem;
}

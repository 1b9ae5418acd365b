#include "base/os/file.h"
#include "db/backup.h"
#include "db/migrate.h"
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

struct writing {
    struct arena arena;
    const char *folder;
    const char *draft;
    struct faults *faults;
    struct backup_summary *summary;
    struct db *db;
    const char *name; /* of the file that is being added */
};

static bool is_left_out(const char *name)
{
    static const char *const patterns[] = {
        FOLDER_LOCK,  FOLDER_RESTORING, "releases/incoming", "releases/drafts",
        "lost+found", "*.partial",      "*.partial-journal",
    };
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    return fnmatch(FOLDER_DATABASE "*", name, 0) == 0;
}

static struct problem add_piece(void *context, struct span piece)
{
    const struct writing *writing = context;
    db_backup_add(writing->db, writing->name, piece);
    const struct problem problem = db_take_failure(writing->db);
    if (problem.code)
        return problem_of(problem.code, "cannot write %s: %s", writing->draft, problem.detail);
    return NO_PROBLEM;
}

static struct problem add_file(struct writing *writing, const char *path, const char *name,
                               bool empty)
{
    writing->name = name;
    writing->summary->files++;
    if (empty)
        return add_piece(writing, span_of(""));
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return file_problem("read", path);
    const struct problem problem = file_stream(file, path, add_piece, writing);
    close(file);
    return problem;
}

/* Follows links, since the releases may have been moved to a larger disk. */
static struct problem add_folder(struct writing *writing, const char *prefix)
{
    struct arena *arena = &writing->arena;
    struct file_names names;
    TRY(file_list(arena, arena_format(arena, "%s/%s", writing->folder, prefix), &names));
    for (size_t i = 0; i < names.count; i++) {
        const char *path = arena_format(arena, "%s/%s%s", writing->folder, prefix, names.items[i]);
        const char *name = path + strlen(writing->folder) + 1;
        struct stat status = {0};
        if (!is_left_out(name) && stat(path, &status) != 0 && errno != ENOENT)
            return file_problem("read", path);
        if (S_ISDIR(status.st_mode))
            TRY(add_folder(writing, arena_format(arena, "%s/", name)));
        /* A release may hold any file. Elsewhere, backups must not pile up inside each other. */
        else if (S_ISREG(status.st_mode) &&
                 (strcmp(prefix, "releases/files/") == 0 || !checksum_is_backup(path)))
            TRY(add_file(writing, path, name, status.st_size == 0));
    }
    return NO_PROBLEM;
}

static struct problem copy_database(const struct writing *writing)
{
    struct source source;
    TRY(source_open(writing->folder, &source));
    int64_t format;
    struct problem problem = db_format(source.db, DB_LIVE, &format);
    if (problem.code || !format)
        problem = problem_of(PROBLEM_UNAVAILABLE, "cannot back up %s/" FOLDER_DATABASE ": %s",
                             writing->folder, problem.code ? problem.detail : "it is empty");
    else
        problem = db_copy(source.db, writing->draft);
    source_close(&source);
    return problem;
}

static struct problem check_and_fill(struct writing *writing)
{
    if (writing->faults)
        check_all(writing->db, writing->folder, writing->faults);
    if (writing->faults && writing->faults->count)
        return problem_of(PROBLEM_UNAVAILABLE,
                          "no backup was written, since %s is damaged: "
                          "--unchecked writes one all the same",
                          writing->folder);
    db_begin(writing->db);
    db_backup_wrap(writing->db);
    TRY(add_folder(writing, ""));
    const struct problem problem = db_commit(writing->db);
    if (problem.code)
        return problem_of(problem.code, "cannot write %s: %s", writing->draft, problem.detail);
    return NO_PROBLEM;
}

/* The database comes first: a release's files are in place before it names them, and stay. */
static struct problem write_draft(struct writing *writing, const char *path)
{
    TRY(copy_database(writing));
    TRY(db_open_scratch(writing->draft, &writing->db));
    const struct problem problem = check_and_fill(writing);
    db_close(writing->db);
    TRY(problem);
    TRY(checksum_add(writing->draft, &writing->summary->content));
    TRY(file_sync(writing->draft));
    return rename(writing->draft, path) == 0 ? NO_PROBLEM : file_problem("write", path);
}

/* Takes the place of a draft that a killed backup has left, but not of one that is being written.
 */
static struct problem claim_draft(const char *draft, const char *path, int *file)
{
    int left;
    if (file_lock(draft, LOCK_EX | LOCK_NB, &left).code == PROBLEM_ALREADY_EXISTS)
        return problem_of(PROBLEM_ALREADY_EXISTS, "another backup to %s is under way", path);
    if (left >= 0) {
        unlink(draft);
        close(left);
    }
    *file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (*file < 0)
        return file_problem("write", path);
    flock(*file, LOCK_EX);
    return NO_PROBLEM;
}

static struct problem write_whole(struct writing *writing, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 &&
        !(S_ISREG(status.st_mode) && (!status.st_size || checksum_is_backup(path))))
        return problem_of(PROBLEM_ALREADY_EXISTS,
                          "%s exists and is not a backup: name another file", path);
    int file = -1;
    TRY(claim_draft(writing->draft, path, &file));
    struct writeback writeback;
    writeback_start(&writeback, file);
    const struct problem problem = write_draft(writing, path);
    writeback_stop(&writeback);
    if (problem.code) {
        unlink(writing->draft);
        unlink(arena_format(&writing->arena, "%s-journal", writing->draft));
    }
    close(file);
    return problem.code ? problem : file_sync(dirname(arena_text(&writing->arena, path)));
}

struct problem backup_write(const char *folder, const char *path, struct faults *faults,
                            struct backup_summary *summary)
{
    *summary = (struct backup_summary){0};
    struct writing writing = {.folder = folder, .faults = faults, .summary = summary};
    writing.draft = arena_format(&writing.arena, "%s.partial", path);
    const struct problem problem = write_whole(&writing, path);
    arena_free(&writing.arena);
    return problem;
}

/* A backup is unpacked in a folder of its own inside the data folder, and then moved up, the
 * database last. No server starts on what an interruption leaves. */
#include "base/os/file.h"
#include "db/audit.h"
#include "db/sqlite/backup.h"
#include "db/sqlite/migrate.h"
#include "server/backup/backup.h"
#include "server/backup/checksum.h"
#include "server/control/folder.h"
#include "server/releases/state.h"

#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct restoring {
    struct arena arena;
    const char *folder;
    const char *backup;
    const char *staging;
    int64_t wall;
    struct backup_summary *summary;
    const char *name; /* of the file that is being unpacked */
    const char *path;
    int file;
};

static const char *join(struct restoring *restoring, const char *folder, const char *name)
{
    return arena_format(&restoring->arena, "%s/%s", folder, name);
}

static struct problem verify(const struct restoring *restoring)
{
    TRY(checksum_verify(restoring->backup, &restoring->summary->content));
    struct db *db;
    TRY(db_open_immutable(restoring->backup, &db));
    int64_t format;
    const struct problem problem = db_format(db, DB_BACKUP, &format);
    db_close(db);
    if (problem.code)
        return problem_of(problem.code, "cannot restore %s: %s", restoring->backup, problem.detail);
    return NO_PROBLEM;
}

/* Whether a folder may hold this name and still count as empty. */
static bool is_housekeeping(const char *name)
{
    return strcmp(name, FOLDER_LOCK) == 0 || strcmp(name, FOLDER_RESTORING) == 0 ||
           strcmp(name, "lost+found") == 0;
}

static struct problem require_empty(struct restoring *restoring)
{
    struct file_names names;
    const struct problem problem = file_list(&restoring->arena, restoring->folder, &names);
    for (size_t i = 0; i < names.count; i++)
        if (!is_housekeeping(names.items[i]))
            return problem_of(PROBLEM_ALREADY_EXISTS,
                              "%s is not empty, and a restore overwrites nothing: stop its server "
                              "and move the folder aside, or name a new one",
                              restoring->folder);
    return problem.code == PROBLEM_NOT_FOUND ? NO_PROBLEM : problem;
}

/* Whether a path stays inside the folder, and avoids the names that the restore itself uses. */
static bool is_safe_path(struct arena *arena, const char *name)
{
    struct span rest = span_of(name);
    for (struct span part; span_split(&rest, '/', &part);)
        if (!part.length || span_is(part, ".") || span_is(part, ".."))
            return false;
    return !is_housekeeping(arena_copy(arena, name, strcspn(name, "/"))) &&
           strncmp(name, FOLDER_DATABASE, strlen(FOLDER_DATABASE)) != 0;
}

static void close_file(struct restoring *restoring)
{
    if (restoring->file >= 0)
        close(restoring->file);
    restoring->file = -1;
}

static struct problem start_file(struct restoring *restoring, const char *name)
{
    if (!is_safe_path(&restoring->arena, name))
        return problem_of(PROBLEM_UNAVAILABLE, "%s holds a path that no backup may hold",
                          restoring->backup);
    close_file(restoring);
    restoring->path = join(restoring, restoring->staging, name);
    restoring->name = restoring->path + strlen(restoring->staging) + 1;
    restoring->summary->files++;
    TRY(file_make_folder(dirname(arena_text(&restoring->arena, restoring->path)), 0700));
    restoring->file = open(restoring->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return restoring->file < 0 ? file_problem("write", restoring->path) : NO_PROBLEM;
}

static struct problem unpack_piece(void *context, const char *name, struct span piece)
{
    struct restoring *restoring = context;
    if (!restoring->name || strcmp(name, restoring->name) != 0)
        TRY(start_file(restoring, name));
    return file_write(restoring->file, restoring->path, piece);
}

static struct problem unpack(struct restoring *restoring, struct db *scratch, const char *database)
{
    db_begin(scratch);
    TRY(db_backup_each(scratch, unpack_piece, restoring));
    db_backup_unwrap(scratch);
    TRY(db_commit(scratch));
    TRY(file_replace(database, span_of(""), 0600));
    return db_copy(scratch, database);
}

/* Launchers refuse a timestamp older than one that they have seen, so it is signed anew. */
static struct problem finish_database(struct restoring *restoring, const char *database)
{
    struct db *db;
    TRY(db_open_writer(database, &db));
    db_begin(db);
    restoring->summary->signed_releases = db_signed_files(db, &restoring->arena).count > 0;
    if (restoring->summary->signed_releases)
        releases_sign_restored(db, restoring->wall);
    restoring->summary->signing = db_commit(db);
    db_begin(db);
    const char *digest = digest_text(&restoring->arena, &restoring->summary->content.digest);
    const struct audit_row row = {.at = restoring->wall,
                                  .action = "restore",
                                  .detail = arena_format(&restoring->arena, "sha256: %s", digest)};
    db_audit_set_outcome(db, db_audit_add(db, &row), "done");
    const struct problem problem = db_commit(db);
    db_close(db);
    return problem;
}

/* When root restores into a folder of the service's user, that user must own the files. */
static struct problem set_owner(struct restoring *restoring, const char *path,
                                const struct stat *owner)
{
    struct stat status;
    struct file_names names = {0};
    if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
        TRY(file_list(&restoring->arena, path, &names));
    for (size_t i = 0; i < names.count; i++)
        TRY(set_owner(restoring, join(restoring, path, names.items[i]), owner));
    return lchown(path, owner->st_uid, owner->st_gid) == 0 ? NO_PROBLEM
                                                           : file_problem("set the owner of", path);
}

static struct problem move_up(struct restoring *restoring, const char *name)
{
    const char *path = join(restoring, restoring->folder, name);
    if (rename(join(restoring, restoring->staging, name), path) != 0)
        return file_problem("write", path);
    return file_sync(restoring->folder);
}

static struct problem put_in_place(struct restoring *restoring)
{
    struct stat owner;
    if (geteuid() == 0 && stat(restoring->folder, &owner) == 0 && owner.st_uid != 0) {
        TRY(set_owner(restoring, restoring->staging, &owner));
        TRY(set_owner(restoring, join(restoring, restoring->folder, FOLDER_LOCK), &owner));
    }
    TRY(file_sync_tree(restoring->staging));
    struct file_names names;
    TRY(file_list(&restoring->arena, restoring->staging, &names));
    for (size_t i = 0; i < names.count; i++)
        if (strcmp(names.items[i], FOLDER_DATABASE) != 0)
            TRY(move_up(restoring, names.items[i]));
    return move_up(restoring, FOLDER_DATABASE);
}

static struct problem fill(struct restoring *restoring)
{
    const char *database = folder_database(&restoring->arena, restoring->staging);
    const char *copy = arena_format(&restoring->arena, "%s.partial", database);
    TRY(file_remove(restoring->staging));
    TRY(file_make_folder(restoring->staging, 0700));
    TRY(checksum_strip(restoring->backup, &restoring->summary->content, copy));
    struct db *scratch;
    TRY(db_open_scratch(copy, &scratch));
    const struct problem problem = unpack(restoring, scratch, database);
    close_file(restoring);
    db_close(scratch);
    TRY(problem);
    TRY(file_remove(copy));
    TRY(finish_database(restoring, database));
    return put_in_place(restoring);
}

static struct problem restore(struct restoring *restoring)
{
    TRY(require_empty(restoring));
    TRY(verify(restoring));
    const bool existed = access(restoring->folder, F_OK) == 0;
    struct folder_lock lock;
    TRY(folder_lock_for_restore(restoring->folder, &lock));
    struct problem problem = require_empty(restoring);
    if (!problem.code)
        problem = fill(restoring);
    /* If only some files were moved up, the staging folder stays, so that no server starts. */
    const bool undone = problem.code && !require_empty(restoring).code;
    if (!problem.code || undone)
        file_remove(restoring->staging);
    if (undone)
        unlink(join(restoring, restoring->folder, FOLDER_LOCK));
    if (undone && !existed)
        rmdir(restoring->folder);
    folder_unlock(&lock);
    return problem;
}

struct problem backup_restore(const char *folder, const char *path, int64_t wall,
                              struct backup_summary *summary)
{
    *summary = (struct backup_summary){0};
    struct restoring restoring = {
        .folder = folder, .backup = path, .wall = wall, .summary = summary, .file = -1};
    restoring.staging = join(&restoring, folder, FOLDER_RESTORING);
    const struct problem problem = restore(&restoring);
    arena_free(&restoring.arena);
    return problem;
}

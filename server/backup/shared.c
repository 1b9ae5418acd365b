#include "server/backup/shared.h"

#include "base/os/file.h"
#include "db/shared/files.h"
#include "db/shared/transfer.h"
#include "server/control/folder.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* A temporary data folder, and the two connections of a copy to or from it. */
struct stage {
    struct arena arena;
    const char *folder;
    struct db *file;
    struct db *shared;
};

/* The folder holds keys and addresses, so a second process removes it if this one is killed. That
 * process reads from a socket whose other end stays open for as long as this one lives. */
static void remove_at_exit(const char *folder)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    if (fork() != 0) {
        close(ends[0]);
        return;
    }
    setsid(); /* out of the reach of Ctrl-C */
    close(ends[1]);
    if (read(ends[0], &(char){0}, 1) == 0)
        file_remove(folder);
    _exit(0);
}

static struct problem make_folder(struct stage *stage, const char *beside)
{
    const char *temporary = getenv("TMPDIR");
    char *name = beside ? arena_format(&stage->arena, "%s.XXXXXX", beside)
                        : arena_format(&stage->arena, "%s/muster.XXXXXX",
                                       temporary && temporary[0] ? temporary : "/var/tmp");
    stage->folder = mkdtemp(name);
    if (!stage->folder)
        return file_problem("make the temporary folder", name);
    remove_at_exit(stage->folder);
    return NO_PROBLEM;
}

static void close_connections(struct stage *stage)
{
    db_close(stage->shared);
    db_close(stage->file);
    stage->shared = stage->file = NULL;
}

static struct problem finish(struct stage *stage, struct problem problem)
{
    close_connections(stage);
    if (stage->folder)
        file_remove(stage->folder);
    arena_free(&stage->arena);
    return problem;
}

static struct problem export_files(struct stage *stage)
{
    struct arena *arena = &stage->arena;
    const struct stored_files files = db_files_kept(stage->shared, arena, "");
    for (size_t i = 0; i < files.count; i++) {
        const char *path = arena_format(arena, "%s/%s", stage->folder, files.items[i].path);
        if (strstr(path + strlen(stage->folder), "/../"))
            return problem_of(PROBLEM_UNAVAILABLE, "the database holds a file with a damaged path");
        TRY(file_make_folder(dirname(arena_text(arena, path)), 0700));
        TRY(db_files_copy_out(stage->shared, &files.items[i], path));
    }
    return db_commit(stage->shared);
}

static struct problem export_all(struct stage *stage, const char *database, const char *beside)
{
    TRY(db_check_filled(database));
    TRY(make_folder(stage, beside));
    TRY(db_open_writer(folder_database(&stage->arena, stage->folder), &stage->file));
    TRY(db_export(&stage->arena, database, stage->file, &stage->shared));
    TRY(export_files(stage));
    close_connections(stage);
    return NO_PROBLEM;
}

struct problem backup_write_shared(const char *database, const char *path, struct faults *faults,
                                   struct backup_summary *summary)
{
    struct stage stage = {0};
    struct problem problem = export_all(&stage, database, path);
    if (!problem.code)
        problem = backup_write(stage.folder, path, faults, summary);
    if (problem.code && faults && faults->count)
        problem = backup_refuse_damaged(db_describe(&stage.arena, database));
    return finish(&stage, problem);
}

struct problem backup_check_shared(const char *database, struct faults *faults)
{
    struct stage stage = {0};
    const struct problem problem = export_all(&stage, database, NULL);
    return finish(&stage, problem.code ? problem : backup_check(stage.folder, faults));
}

static struct problem import_files(struct stage *stage, const char *prefix)
{
    struct arena *arena = &stage->arena;
    struct file_names names;
    TRY(file_list(arena, arena_format(arena, "%s/%s", stage->folder, prefix), &names));
    for (size_t i = 0; i < names.count; i++) {
        const char *name = arena_format(arena, "%s%s", prefix, names.items[i]);
        const char *path = arena_format(arena, "%s/%s", stage->folder, name);
        if (file_status(path).kind == PATH_FOLDER)
            TRY(import_files(stage, arena_format(arena, "%s/", name)));
        else if (strcmp(name, FOLDER_LOCK) != 0 &&
                 strncmp(name, FOLDER_DATABASE, strlen(FOLDER_DATABASE)) != 0)
            db_files_add(stage->shared, name, path, true);
    }
    return NO_PROBLEM;
}

static struct problem import_all(struct stage *stage, const char *database)
{
    TRY(db_open_reader(folder_database(&stage->arena, stage->folder), &stage->file));
    TRY(db_import(&stage->arena, database, stage->file, &stage->shared));
    TRY(import_files(stage, ""));
    const struct problem problem = db_commit(stage->shared);
    if (problem.code)
        return problem_of(problem.code, "cannot write to %s: %s",
                          db_describe(&stage->arena, database), problem.detail);
    return NO_PROBLEM;
}

struct problem backup_restore_shared(const char *database, const char *path, int64_t wall,
                                     struct backup_summary *summary)
{
    TRY(db_check_empty(database));
    struct stage stage = {0};
    struct problem problem = make_folder(&stage, NULL);
    if (!problem.code)
        problem = backup_restore(stage.folder, path, wall, summary);
    return finish(&stage, problem.code ? problem : import_all(&stage, database));
}

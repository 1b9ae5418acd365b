#include "server/backup/source.h"

#include "base/os/file.h"
#include "db/sqlite/sqlite.h"
#include "server/control/folder.h"
#include "server/control/pin.h"

#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Whether no server runs, and none has left anything in the write-ahead log. */
static bool is_closed_cleanly(struct arena *arena, const char *folder, const char *database)
{
    int lock;
    const struct problem problem =
        file_lock(arena_format(arena, "%s/" FOLDER_LOCK, folder), LOCK_SH | LOCK_NB, &lock);
    if (lock >= 0)
        close(lock);
    struct stat log;
    return (!problem.code || problem.code == PROBLEM_NOT_FOUND) &&
           (stat(arena_format(arena, "%s-wal", database), &log) != 0 || log.st_size == 0);
}

static struct problem open_database(struct arena *arena, const char *folder, struct source *source)
{
    const char *path = folder_database(arena, folder);
    if (access(path, R_OK) != 0)
        return file_problem("read a server's data in", folder);
    TRY(file_lock(folder, LOCK_SH, &source->folder_lock));
    /* An ordinary reader makes files of its own, which a full or read-only disk does not allow. */
    if (is_closed_cleanly(arena, folder, path))
        return db_open_immutable(path, &source->db);
    close(source->folder_lock);
    source->folder_lock = -1;
    if (!db_is_locked(path))
        return db_open_reader(path, &source->db);
    const struct problem problem = pin_request(folder, &source->folder_lock);
    if (!problem.code)
        return db_open_immutable(path, &source->db);
    file_close(source->folder_lock);
    source->folder_lock = -1;
    /* Any server locks the file for a moment when it stops. */
    if (db_open_reader(path, &source->db).code)
        return problem_of(problem.code, "%s is locked, and its server did not make it readable: %s",
                          path, problem.detail);
    return NO_PROBLEM;
}

struct problem source_open(const char *folder, struct source *source)
{
    struct arena arena = {0};
    *source = (struct source){.folder_lock = -1};
    const struct problem problem = open_database(&arena, folder, source);
    if (problem.code)
        source_close(source);
    arena_free(&arena);
    return problem;
}

void source_close(const struct source *source)
{
    db_close(source->db);
    if (source->folder_lock >= 0)
        close(source->folder_lock);
}

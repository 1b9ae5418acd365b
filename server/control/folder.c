/* There are two locks. The owner holds the one on the file "lock", and nobody waits for that. A
 * process takes it only while it holds the lock on the folder itself, for which it does wait. A
 * server releases the folder's lock at once, and a command keeps it until it is done. */
#include "server/control/folder.h"

#include "base/os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static struct problem lock_folder(const char *folder, struct folder_lock *held)
{
    /* It holds players' addresses and the server's secret. */
    TRY(file_make_folder(folder, 0700));
    held->folder = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (held->folder < 0 || flock(held->folder, LOCK_EX) != 0)
        return file_problem("open the data folder", folder);
    held->lock = openat(held->folder, FOLDER_LOCK, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (held->lock < 0)
        return file_problem("write in the data folder", folder);
    if (flock(held->lock, LOCK_EX | LOCK_NB) == 0)
        return access(folder, W_OK) == 0 ? NO_PROBLEM
                                         : file_problem("write in the data folder", folder);
    if (errno == EWOULDBLOCK)
        return problem_of(PROBLEM_ALREADY_EXISTS, "the data folder %s is in use by another server",
                          folder);
    return file_problem("lock the data folder", folder);
}

static bool has_file(const struct folder_lock *held, const char *name)
{
    return faccessat(held->folder, name, F_OK, 0) == 0;
}

/* Refuses a used folder whose database is gone, in which SQLite would silently create a new one. */
static struct problem refuse_damaged(const char *folder, const struct folder_lock *held)
{
    struct stat status;
    const bool missing = fstatat(held->folder, FOLDER_DATABASE, &status, 0) != 0;
    if (missing && has_file(held, FOLDER_RESTORING))
        return problem_of(PROBLEM_UNAVAILABLE,
                          "a restore into %s was interrupted: run \"muster restore\" again",
                          folder);
    if (missing ? has_file(held, FOLDER_DATABASE "-wal")
                : !status.st_size && has_file(held, "releases"))
        return problem_of(PROBLEM_UNAVAILABLE,
                          "the data folder %s is damaged: it has been used, but " FOLDER_DATABASE
                          " is %s. Restore a backup, or start with an empty folder",
                          folder, missing ? "missing" : "empty");
    return NO_PROBLEM;
}

static struct problem lock_and_check(const char *folder, bool allow_damaged,
                                     struct folder_lock *held)
{
    *held = (struct folder_lock){-1, -1};
    struct problem problem = lock_folder(folder, held);
    if (!problem.code && !allow_damaged)
        problem = refuse_damaged(folder, held);
    if (problem.code)
        folder_unlock(held);
    return problem;
}

struct problem folder_lock_for_command(const char *folder, struct folder_lock *held)
{
    return lock_and_check(folder, false, held);
}

struct problem folder_lock_for_restore(const char *folder, struct folder_lock *held)
{
    return lock_and_check(folder, true, held);
}

void folder_unlock(const struct folder_lock *held)
{
    if (held->lock >= 0)
        close(held->lock);
    if (held->folder >= 0)
        close(held->folder);
}

struct problem folder_lock_for_server(const char *folder, int *lock)
{
    struct folder_lock held;
    TRY(folder_lock_for_command(folder, &held));
    close(held.folder);
    *lock = held.lock;
    return NO_PROBLEM;
}

const char *folder_database(struct arena *arena, const char *folder)
{
    return arena_format(arena, "%s/" FOLDER_DATABASE, folder);
}

const char *folder_cache(struct arena *arena, const char *folder)
{
    return arena_format(arena, "%s/" FOLDER_CACHE, folder);
}

struct problem folder_refuse_cache(const char *folder)
{
    struct arena arena = {0};
    const bool has_old_data = file_exists(folder_database(&arena, folder));
    const bool is_cache = file_exists(arena_format(&arena, "%s/" FOLDER_CACHE "/releases", folder));
    arena_free(&arena);
    if (!is_cache)
        return NO_PROBLEM;
    return problem_of(PROBLEM_INVALID_FIELD,
                      "%s is the cache of a server whose data is in PostgreSQL: give its "
                      "--database, or another --data%s",
                      folder,
                      has_old_data
                          ? ". To use its " FOLDER_DATABASE ", which lacks all that "
                            "was stored since, stop that server and delete the folder " FOLDER_CACHE
                            " in it"
                          : "");
}

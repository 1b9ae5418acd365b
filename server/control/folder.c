/* The owner holds a lock on the file "lock". Whoever wants it first queues for a lock on the folder
 * itself, which a command keeps for as long as it works. */
#include "server/control/folder.h"

#include "base/os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static struct problem lock_folder(const char *folder, struct folder_lock *loan)
{
    /* It holds players' addresses and the server's secret. */
    TRY(file_make_folder(folder, 0700));
    loan->turn = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (loan->turn < 0 || flock(loan->turn, LOCK_EX) != 0)
        return file_problem("open the data folder", folder);
    loan->lock = openat(loan->turn, FOLDER_LOCK, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (loan->lock < 0)
        return file_problem("write in the data folder", folder);
    if (flock(loan->lock, LOCK_EX | LOCK_NB) == 0)
        return access(folder, W_OK) == 0 ? NO_PROBLEM
                                         : file_problem("write in the data folder", folder);
    if (errno == EWOULDBLOCK)
        return problem_of(PROBLEM_ALREADY_EXISTS, "the data folder %s is in use by another server",
                          folder);
    return file_problem("lock the data folder", folder);
}

static bool holds(const struct folder_lock *loan, const char *name)
{
    return faccessat(loan->turn, name, F_OK, 0) == 0;
}

/* SQLite would start afresh in either case, as if there had never been any data. */
static struct problem refuse_remains(const char *folder, const struct folder_lock *loan)
{
    struct stat status;
    const bool missing = fstatat(loan->turn, FOLDER_DATABASE, &status, 0) != 0;
    if (missing && holds(loan, FOLDER_RESTORING))
        return problem_of(PROBLEM_UNAVAILABLE,
                          "a restore into %s was interrupted: run \"muster restore\" again",
                          folder);
    if (missing ? holds(loan, FOLDER_DATABASE "-wal") : !status.st_size && holds(loan, "releases"))
        return problem_of(PROBLEM_UNAVAILABLE,
                          "the data folder %s is damaged: it has been used, but " FOLDER_DATABASE
                          " is %s. Restore a backup, or start with an empty folder",
                          folder, missing ? "missing" : "empty");
    return NO_PROBLEM;
}

static struct problem borrow(const char *folder, bool as_it_is, struct folder_lock *loan)
{
    *loan = (struct folder_lock){-1, -1};
    struct problem problem = lock_folder(folder, loan);
    if (!problem.code && !as_it_is)
        problem = refuse_remains(folder, loan);
    if (problem.code)
        folder_unlock(loan);
    return problem;
}

struct problem folder_lock_for_command(const char *folder, struct folder_lock *loan)
{
    return borrow(folder, false, loan);
}

struct problem folder_lock_for_restore(const char *folder, struct folder_lock *loan)
{
    return borrow(folder, true, loan);
}

void folder_unlock(const struct folder_lock *loan)
{
    if (loan->lock >= 0)
        close(loan->lock);
    if (loan->turn >= 0)
        close(loan->turn);
}

struct problem folder_lock_for_server(const char *folder, int *lock)
{
    struct folder_lock loan;
    TRY(folder_lock_for_command(folder, &loan));
    close(loan.turn);
    *lock = loan.lock;
    return NO_PROBLEM;
}

const char *folder_database(struct arena *arena, const char *folder)
{
    return arena_format(arena, "%s/" FOLDER_DATABASE, folder);
}

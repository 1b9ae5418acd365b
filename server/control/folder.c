/* The owner holds a lock on the file "lock". Whoever wants it first queues for a lock on the folder
 * itself, which a command keeps for as long as it works. */
#include "server/control/folder.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

static struct problem lock_folder(const char *folder, struct folder_loan *loan)
{
    /* It holds players' addresses and the server's secret. */
    TRY(file_make_folder(folder, 0700));
    loan->turn = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (loan->turn < 0 || flock(loan->turn, LOCK_EX) != 0)
        return file_problem("open the data folder", folder);
    loan->lock = openat(loan->turn, "lock", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (loan->lock < 0)
        return file_problem("write in the data folder", folder);
    if (flock(loan->lock, LOCK_EX | LOCK_NB) == 0)
        return NO_PROBLEM;
    if (errno == EWOULDBLOCK)
        return problem_of(PROBLEM_ALREADY_EXISTS, "the data folder %s is in use by another server",
                          folder);
    return file_problem("lock the data folder", folder);
}

struct problem folder_borrow(const char *folder, struct folder_loan *loan)
{
    *loan = (struct folder_loan){-1, -1};
    const struct problem problem = lock_folder(folder, loan);
    if (problem.code)
        folder_give_back(loan);
    return problem;
}

void folder_give_back(const struct folder_loan *loan)
{
    if (loan->lock >= 0)
        close(loan->lock);
    if (loan->turn >= 0)
        close(loan->turn);
}

struct problem folder_take(const char *folder, int *lock)
{
    struct folder_loan loan;
    TRY(folder_borrow(folder, &loan));
    close(loan.turn);
    *lock = loan.lock;
    return NO_PROBLEM;
}

const char *folder_database(struct arena *arena, const char *folder)
{
    return arena_format(arena, "%s/muster.db", folder);
}
